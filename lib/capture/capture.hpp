#pragma once

#include <filesystem>
#include <optional>

#include "core/element_type.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// The memory is kept as it was before and after, and a spec's files hold 512 MiB.
constexpr std::uint64_t max_capture_bytes = std::uint64_t{240} << 20;

struct CaptureOptions {
    /// A CUDA source to replay in place of the captured machine code.
    std::optional<std::filesystem::path> source;
    /// As what changed memory is compared. Bytes must be equal; reals get their usual tolerance.
    ElementType type = ElementType::uint8;
};

/// The spec of a launch, with its files, from what the injected library left in `records`:
///
///     manifest   lines of `kernel SYMBOL`, `launch GRID*3 BLOCK*3 SHARED CLUSTER*3 COOPERATIVE`,
///                `parameter N`, `variable N SYMBOL` and `memory ADDRESS`
///     module, parameter-N, variable-N, before-ADDRESS and after-ADDRESS
///
/// Throws InputError if the launch cannot be checked.
SpecFiles capture_spec(const std::filesystem::path& records, const CaptureOptions& options);

}  // namespace warpfit
