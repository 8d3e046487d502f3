#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "backend/compiler.hpp"
#include "backend/device.hpp"
#include "core/element_type.hpp"

namespace warpfit {

/// An array lies between two bands of this many bytes, which no kernel should touch.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

/// What outputs hold before a run: NaN for reals, and an unlikely number for integers.
std::uint8_t poison_byte(ElementType type);

/// The bytes of an array's two bands. Those of a captured array end where its neighbours' begin.
struct GuardBands {
    std::size_t before = guard_bytes;
    std::size_t after = guard_bytes;
};

struct Comparison {
    const Buffer* guarded = nullptr;        ///< A guard band, the array, and a guard band.
    std::size_t bytes = 0;                  ///< Of the array.
    std::uint8_t guard = 0;                 ///< What each byte of the bands should be.
    const Buffer* expected = nullptr;       ///< With no bands; null checks only the bands.
    ElementType type = ElementType::uint8;  ///< Not complex.
    double absolute = 0;
    double relative = 0;
    bool summed = false;  ///< Take a checksum of the array, in place of comparing it.
    GuardBands bands;
};

/// Each is the first of its kind. A place past 2^32 is reported as 2^32 - 2.
struct Findings {
    std::optional<std::int64_t> mismatch;  ///< An element's index.
    /// A damaged byte of the bands, counted from the array's start.
    std::optional<std::int64_t> overrun;
    bool any_written = false;  ///< An element is neither poison nor NaN.
    std::uint32_t checksum = 0;
};

/// Compares arrays where they are, with a kernel of its own.
class Checker {
public:
    /// The source of that kernel, which is compiled and cached like any other.
    static CompileRequest compile_request(const Target& target);

    Checker(Device& device, const DeviceInfo& info, const Variant& kernel);
    std::vector<Findings> compare(const std::vector<Comparison>& comparisons);

private:
    Device& device_;
    std::unique_ptr<Kernel> kernel_;
    Launch launch_;
    bool on_cpu_;
    std::unique_ptr<Buffer> results_;
    std::size_t capacity_ = 0;
};

}  // namespace warpfit
