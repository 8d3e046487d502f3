#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

/// Which releases of CUDA go with which drivers and GPUs.
namespace warpfit::cuda {

/// A release of the toolkit, or the newest one that a driver was made for.
struct Release {
    int major = 0;
    int minor = 0;
    auto operator<=>(const Release&) const = default;
};

/// From the number that cuDriverGetVersion gives, such as 12020.
constexpr Release release_of(int version) { return {version / 1000, version % 1000 / 10}; }

/// `CUDA 12.2`
std::string to_string(Release release);

/// The release that nvcc or ptxas names in its `--version`, and in the PTX or cubin that it writes.
std::optional<Release> release_named_in(std::string_view text);

/// A driver runs the machine code and the CUPTI of its own major release and of earlier ones.
constexpr bool runs_on_driver(Release toolkit, Release driver) {
    return toolkit.major <= driver.major;
}

/// Whether the toolkit compiles for an architecture such as `sm_70`. True for an unknown one.
bool serves(Release toolkit, std::string_view architecture);

}  // namespace warpfit::cuda
