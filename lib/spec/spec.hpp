#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "core/compiler_kind.hpp"
#include "core/config.hpp"
#include "core/device.hpp"
#include "core/launch_rules.hpp"
#include "core/trial.hpp"
#include "spec/argument.hpp"
#include "spec/pipeline.hpp"

namespace warpfit {

constexpr std::uint64_t max_spec_bytes = 1 << 20;

/// Stands in where a spec is checked without a device.
constexpr DeviceFacts typical_device = {.sm_count = 128, .warp_size = 32, .blocks_per_sm = 8};

/// Whose spec it is. A daemon compiles and runs uploaded specs, which therefore may name only the
/// files that came with them. A local one may name any file that its user can read.
enum class Trust { uploaded, local };

/// A data file that stays on this machine's disk, and is mapped when a sweep needs it.
struct LinkedFile {
    std::string path;  ///< Absolute.
    std::string hash;  ///< Of its bytes, if the spec's hash covers them; empty for a data set's.
};

/// A spec with every file that it needs, as it is stored, uploaded and sent to workers.
struct SpecFiles {
    std::string origin;  ///< What messages call it, such as `blur/kernel.json`.
    std::string text;    ///< The JSON.
    /// Sources, the headers that they include, and small or uploaded .npy files, by normalised path
    /// relative to the spec. Text has no BOM and ends its lines in LF. No path holds `..`: where a
    /// spec reaches above its folder, the paths start at the common ancestor, and a copy of the
    /// spec at `FOLDER/kernel.json` tells where it lay. With an absolute name, that ancestor is
    /// `/`.
    std::map<std::string, std::string> files;
    std::map<std::string, LinkedFile> linked;  ///< Under names like those of `files`.
};

/// A parameter or a define, with its candidates.
struct Tunable {
    std::string name;
    std::vector<Scalar> values;
    bool is_define = false;
};

/// One file of a back end. A source serves every config; a prebuilt binary, those with its defines.
struct SourceFile {
    std::string file;  ///< Its name in SpecFiles::files, as are those of headers.
    Config defines;
};

struct Source {
    /// A source, then any that are compiled separately and linked with it; or prebuilt binaries.
    std::vector<SourceFile> files;
    bool prebuilt = false;             ///< PTX, cubin, fatbin, code object, SPIR-V or such.
    std::vector<std::string> headers;  ///< The project's files that those include, directly or not.
    /// For the compiler, one word each. The folder in `-IFOLDER` is a path like those of the files.
    std::vector<std::string> options;
    /// Absolute folders whose headers the compiler finds by itself, and which are not hashed.
    std::vector<std::string> system_folders;
    std::optional<CompilerKind> compiler;  ///< By default, the first that compiles the default.
};

/// The files that hold the arrays of one size.
struct Dataset {
    Size size;
    std::map<std::size_t, std::string> files;  ///< By the array's place among the arguments.
};

/// A kernel.json, checked.
struct Spec {
    SpecFiles files;
    std::string name;
    std::string description;
    /// Covers sources, headers, entry, options, arguments and launch formulas. Candidate lists,
    /// constraints, defaults, data sets and the name are left out, so editing them keeps the
    /// trials.
    std::string hash;
    std::map<Backend, Source> sources;
    Entry entry;
    std::optional<Expression> max_registers;  ///< Of defines alone, against rules.names(); 0: none.
    Size sizes;
    std::vector<Tunable> tunables;  ///< Parameters, then defines, in the spec's order.
    Config default_config;
    LaunchRules rules;
    /// Those that the spec lists, then the arrays that their structs point to.
    std::vector<Argument> arguments;
    std::vector<Dataset> datasets;
    /// A pipeline's, by the value of the parameter `alternative`. `entry` is then empty, and
    /// `rules` give the first launch of each.
    std::map<std::string, Alternative> alternatives;
    /// One launch of a user's program, with its data: nothing of it is stored or served.
    bool captured = false;
    CacheMode cache = CacheMode::warm;
    bool private_source = false;  ///< No route, report, log or bundle may show the source.
};

/// What a config runs; null unless the spec is a pipeline.
const Alternative* alternative_of(const Spec& spec, const Config& config);

/// Whether any output is compared with a reference. If none is, nothing shows that a config is
/// right, so only a pinned one is served.
bool compares_output(const Spec& spec);

/// Null if the spec has none at this size.
const Dataset* dataset_at(const Spec& spec, const Size& size);

/// No config meets a spec's constraints at its own sizes.
class EmptySpace : public InputError {
public:
    EmptySpace(const std::string& message, std::uint64_t combinations)
        : InputError(message), total(combinations) {}

    std::uint64_t total;
};

/// The kernel.json in a folder; any other path itself.
std::filesystem::path spec_file(const std::filesystem::path& path);

/// Reads a kernel.json, or the one in a folder, with the files that it names. Throws InputError.
Spec load_spec(const std::filesystem::path& path);

/// The same for a spec in memory; the files that are not given are read from `folder`.
Spec load_spec(SpecFiles given, const std::filesystem::path& folder);

/// The same from memory; it reads nothing from disk, and drops the files that it does not need.
Spec parse_spec(SpecFiles files, Trust trust = Trust::uploaded);

}  // namespace warpfit
