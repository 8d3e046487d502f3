#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace warpfit {

/// What a pin applies to. An edit to the kernel changes its hash, and so ends its pins.
struct PinScope {
    std::string kernel;
    std::string kernel_hash;
    std::string device_key;
    std::optional<Size> size;  ///< None for all sizes.
};

/// A config that a user chose over what the sweeps found.
struct Pin {
    std::optional<Size> size;
    Config config;
    std::int64_t pinned_at = 0;
    std::optional<std::int64_t> unpinned_at;  ///< None while it holds.
    Label pinned_by;
    Label unpinned_by;
};

/// Ends any pin of the same scope.
void put_pin(Store& store, const PinScope& scope, const Config& config, const Label& label = {});
/// False if there was none.
bool end_pin(Store& store, const PinScope& scope, const Label& label = {});
/// Present and past pins for any size, the latest first.
std::vector<Pin> pins_of(Store& store, const PinScope& scope);

}  // namespace warpfit
