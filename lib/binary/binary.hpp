#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/launch.hpp"

namespace warpfit {

/// A kernel as compiled for one target.
struct CompiledKernel {
    enum class Origin : std::uint8_t { machine_code, ptxas_log, nvlink_log };

    std::string symbol;  ///< Mangled, as the driver takes it.
    /// `sm_90`, `sm_90a` or `gfx90a:xnack-`. Empty if a log does not say.
    std::string target;
    KernelResources resources;
    /// The size of each parameter, in order, without AMD's hidden ones. A log has none.
    std::vector<std::int64_t> parameter_bytes;
    /// Relocatable device code: linking may add the registers and stack of functions it calls.
    bool unlinked = false;
    std::size_t image = 0;  ///< Which piece of the file's device code holds it.
    Origin origin = Origin::machine_code;
    /// The log lacks its spills, or it may call a function that spills.
    bool spills_unknown = false;
    /// What ptxas and nvlink said about it, and what makes its figures doubtful.
    std::vector<std::string> warnings;
};

struct Binary {
    std::vector<CompiledKernel> kernels;
    /// Modules that are there only as PTX, which has no registers until it is assembled.
    std::vector<std::string> ptx;
    /// Kernels that a log names without giving their registers.
    std::vector<CompiledKernel> cut_short;
    std::vector<std::string> warnings;  ///< Those of a log that concern no single kernel.
};

/// Reads a cubin, an AMD code object, a fatbin or a HIP offload bundle (compressed too), a host
/// executable, library, object or archive that embeds those, PTX, or a build's log.
/// Unpacks a large library on all cores. Throws InputError, starting with `origin`, if the bytes
/// are damaged, are something else, or unpack to more than `max_unpacked_bytes`.
Binary read_binary(std::string_view bytes, std::string_view origin,
                   std::uint64_t max_unpacked_bytes = std::uint64_t{256} << 30);

/// What `ptxas -v` and `nvlink -v` printed, among any other text; nothing if they printed nothing.
/// A kernel whose lines are mixed with another's gets the largest figures that may be its own, and
/// a warning. Throws InputError.
Binary read_log(std::string_view text);

/// Gives a kernel this target, if its log names none.
void assume_target(CompiledKernel& kernel, std::string_view target);

/// The PTX that the driver would compile for a device of this architecture where none of the file's
/// machine code runs: of each module, that with the latest target which the device takes. Without
/// an architecture, the latest of each module.
std::vector<std::string> read_ptx(std::string_view bytes, std::string_view origin,
                                  std::string_view architecture = "");

/// What its `.target` names, such as `sm_90a`. Throws InputError.
std::string ptx_target(std::string_view ptx);

/// Whether PTX for `target` can be assembled for a device of this architecture.
bool assembles_for(std::string_view target, std::string_view architecture);

/// The target that gives a device all of its instructions: `sm_90a` for `sm_90`, and likewise for
/// its successors. Any other architecture is its own.
std::string fullest_target(std::string_view architecture);

/// The symbols of the variables in a cubin or code object. Throws InputError.
std::vector<std::string> variables_of(std::string_view device_code);

/// The cubin or code object from which `read_binary` read the kernel; empty if that was a log.
std::string device_code_of(std::string_view bytes, const CompiledKernel& kernel);

/// Whether a device of this architecture runs machine code for `target`. NVIDIA's also runs on
/// later minor versions, unless it is architecture-specific; AMD's for a generic target, on all of
/// its family.
bool runs_on(std::string_view target, std::string_view architecture);

/// The kernels that a device of this architecture would load: of each name, those whose target is
/// the latest that it runs.
std::vector<CompiledKernel> kernels_for(const std::vector<CompiledKernel>& kernels,
                                        std::string_view architecture);

/// The C++ name of a symbol, or the symbol if it has none.
std::string demangle(const std::string& symbol);

}  // namespace warpfit
