#include "tune/preconditions.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "measure/data_file.hpp"
#include "measure/host_data.hpp"
#include "measure/signature.hpp"

namespace warpfit {

void check_default(const Spec& spec, Backend backend, const Compiled& compiled) {
    if (!compiled.variant) {
        throw InputError(fmt::format("{}: the default config ({}) does not compile:\n{}",
                                     spec.files.origin, to_string(spec.default_config),
                                     compiled.log));
    }
    if (const auto mismatch =
            signature_mismatch(spec, backend, compiled.parameter_types, compiled.parameter_sizes)) {
        throw InputError(spec.files.origin + ": " + *mismatch);
    }
}

std::optional<std::string> offline_compiler_note(const Spec& spec, const DeviceInfo& device) {
    if (compiler_kind_of(device.compiler_version) == CompilerKind::runtime) {
        return std::nullopt;
    }
    const bool named = spec.sources.at(device.device_class.backend).compiler.has_value();
    const bool for_amd = device.compiler_version.starts_with("hipcc");
    return fmt::format("Compiled with {}, {}.", device.compiler_version,
                       named     ? "as the spec says"
                       : for_amd ? "since hiprtc could not compile the default config"
                                 : "since NVRTC could not compile the default config");
}

void check_size(const Spec& spec, const Size& size, const DeviceInfo& device) {
    check_files(spec, size);
    check_arguments(spec, size, device);
}

}  // namespace warpfit
