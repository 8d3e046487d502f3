#pragma once

#include <filesystem>
#include <optional>

#include "capture/captured_launch.hpp"
#include "core/element_type.hpp"
#include "spec/spec.hpp"

namespace warpfit {

struct CaptureOptions {
    /// A CUDA source to replay in place of the captured machine code.
    std::optional<std::filesystem::path> source;
    /// Outputs of this real type are compared within its usual tolerance. All other memory must be
    /// equal byte for byte.
    ElementType type = ElementType::uint8;
};

struct CaptureSpec {
    SpecFiles files;
    /// The names of the arrays that the launch changed, by how they are compared.
    std::vector<std::string> within_tolerance;
    std::vector<std::string> exact;
};

/// The spec of a launch, with its files, from what the injected library left in `records`. Throws
/// InputError if the launch cannot be checked.
CaptureSpec capture_spec(const std::filesystem::path& records, const CaptureOptions& options);

}  // namespace warpfit
