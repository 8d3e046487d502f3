#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/compiler_kind.hpp"
#include "core/config.hpp"
#include "core/device.hpp"
#include "core/variant.hpp"

namespace warpfit {

/// What to compile for. CUDA and HIP need only the architecture, and OpenCL only the device.
struct Target {
    Backend backend = Backend::cuda;
    std::string architecture;
    std::string device_id;
    CompilerKind compiler = CompilerKind::runtime;
};

struct CompileRequest {
    Target target;
    std::string file;                          ///< The key of the source in `files`.
    std::map<std::string, std::string> files;  ///< With its own headers.
    std::vector<std::string> options;          ///< `-I` names folders among `files`.
    std::string entry;                         ///< If empty, the variant has only its binary.
    Config defines;
    std::vector<std::string> globals;  ///< Variables whose symbols the variant should name.
    int max_registers = 0;
    bool prebuilt = false;       ///< `file` is IR or machine code, and has the defines in it.
    bool device_launch = false;  ///< Link CUDA's device runtime.
    /// A pipeline's further kernels. The variant's `globals` name their symbols.
    std::vector<std::string> more_entries;
    std::vector<std::string> linked_files;    ///< Further sources in `files`, compiled separately.
    std::vector<std::string> system_folders;  ///< Include folders on this machine's disk.
};

struct Compiled {
    std::optional<Variant> variant;  ///< None if it failed; the log says why.
    /// The entry's parameters as the compiler spells their types, if it tells.
    std::optional<std::vector<std::string>> parameter_types;
    std::optional<std::vector<std::size_t>> parameter_sizes;  ///< If the binary tells.
    std::string log;
};

/// Compilers crash on some input, so only worker processes hold one.
class Compiler {
public:
    virtual ~Compiler() = default;
    virtual std::string version() const = 0;
    /// `scratch` is a folder that lasts as long as the process.
    virtual Compiled compile(const CompileRequest& request,
                             const std::filesystem::path& scratch) = 0;
};

}  // namespace warpfit
