#include "replay/written_memory.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warpfit::inject {
namespace {

/// What copies leave free of the device's memory, for the variants' code and local memory.
constexpr std::size_t headroom_bytes = std::size_t{1} << 30;

/// Small integers read as subnormal numbers, and those must be equal.
template <class Float>
bool all_close(const std::string& expected, const std::string& found, double tolerance) {
    const std::size_t whole = expected.size() - expected.size() % sizeof(Float);
    for (std::size_t at = 0; at < whole; at += sizeof(Float)) {
        if (std::memcmp(&expected[at], &found[at], sizeof(Float)) != 0) {
            Float a;
            Float b;
            std::memcpy(&a, &expected[at], sizeof a);
            std::memcpy(&b, &found[at], sizeof b);
            if (!std::isnormal(a) || !std::isnormal(b) ||
                std::abs(a - b) > tolerance * std::max(std::abs(a), std::abs(b))) {
                return false;
            }
        }
    }
    return expected.substr(whole) == found.substr(whole);
}

}  // namespace

WrittenMemory::WrittenMemory(Snapshot before, const HelperKernels& helpers) : helpers_(helpers) {
    while (!before.empty()) {
        auto allocation = before.extract(before.begin());
        const std::size_t bytes = allocation.mapped().size();
        if (std::string after = download(allocation.key(), bytes); after != allocation.mapped()) {
            regions_.push_back({allocation.key(), bytes, keep(std::move(allocation.mapped())),
                                keep(std::move(after))});
        }
    }
}

WrittenMemory::Copy WrittenMemory::keep(std::string bytes) {
    std::size_t free = 0;
    std::size_t total = 0;
    call(driver().cuMemGetInfo, &free, &total);
    CUdeviceptr address = 0;
    if (free < bytes.size() + headroom_bytes ||
        try_call(driver().cuMemAlloc, &address, bytes.size()) != CUDA_SUCCESS) {
        return {.on_host = std::move(bytes)};
    }
    Copy copy{.on_device = {address, driver().cuMemFree}};
    call(driver().cuMemcpyHtoDAsync, address, bytes.data(), bytes.size(), nullptr);
    call(driver().cuCtxSynchronize);
    return copy;
}

void WrittenMemory::put_back(const Region& region, const Copy& copy) {
    if (copy.on_device.get() != 0) {
        call(driver().cuMemcpyDtoDAsync, region.address, copy.on_device.get(), region.bytes,
             nullptr);
    } else {
        call(driver().cuMemcpyHtoDAsync, region.address, copy.on_host.data(), region.bytes,
             nullptr);
    }
}

void WrittenMemory::undo() const {
    for (const Region& region : regions_) {
        put_back(region, region.before);
    }
}

void WrittenMemory::redo() const {
    for (const Region& region : regions_) {
        put_back(region, region.after);
    }
    call(driver().cuCtxSynchronize);
}

bool WrittenMemory::is_same(const Region& region) const {
    return region.after.on_device.get() != 0
               ? helpers_.equal(region.address, region.after.on_device.get(), region.bytes)
               : download(region.address, region.bytes) == region.after.on_host;
}

bool WrittenMemory::is_close(const Region& region, std::size_t float_bytes) const {
    const std::string found = download(region.address, region.bytes);
    const std::string expected = region.after.on_device.get() != 0
                                     ? download(region.after.on_device.get(), region.bytes)
                                     : region.after.on_host;
    return float_bytes == sizeof(float) ? all_close<float>(expected, found, tolerance_)
                                        : all_close<double>(expected, found, tolerance_);
}

void WrittenMemory::tolerate_differences(const wire::Tolerance& tolerance) {
    tolerance_ = tolerance.relative;
    for (Region& region : regions_) {
        if (is_same(region)) {
            continue;
        }
        if (tolerance_ == 0) {
            throw std::runtime_error(
                "its output differs from run to run; if that is only rounding, give --tolerance");
        }
        // The low half of a double, read as a float, is noise, so doubles fail as floats.
        const bool holds_doubles = tolerance.may_hold_doubles && !is_close(region, sizeof(float));
        region.float_bytes = holds_doubles ? sizeof(double) : sizeof(float);
        if (!is_close(region, region.float_bytes)) {
            throw std::runtime_error("its output differs from run to run by more than --tolerance");
        }
    }
}

std::string WrittenMemory::mismatch() const {
    for (const Region& region : regions_) {
        if (!is_same(region) &&
            (region.float_bytes == 0 || !is_close(region, region.float_bytes))) {
            return "an allocation of " + std::to_string(region.bytes) +
                   " bytes differs from the original kernel's output";
        }
    }
    return "";
}

}  // namespace warpfit::inject
