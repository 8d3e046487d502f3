#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/spec.hpp"

/// The bytes that a spec's arguments stand for at one size. Each function throws an InputError that
/// names the spec and the argument, whose place in the spec is `index`.
namespace warpfit {

const ArrayArgument& array_at(const Spec& spec, std::size_t index);

/// `blur/kernel.json: arguments[1] ("image")`
std::string argument_origin(const Spec& spec, std::size_t index);

/// `values` are those of LaunchRules::bind(); without them, the default config's.
std::int64_t element_count(const Spec& spec, std::size_t index, const Size& size,
                           std::span<const Value> values = {});

/// What an array that no file fills holds before each run; the same in every process.
std::vector<char> generated_data(const Spec& spec, std::size_t index, const Size& size,
                                 std::int64_t count);

/// A scalar or struct, with null pointers. `values` are those of LaunchRules::bind().
std::string value_bytes(const Spec& spec, std::size_t index, std::span<const Value> values);

/// Whether an input is too large to keep a second copy of. Its file and a checksum stand in.
bool is_checked_by_checksum(const Spec& spec, std::size_t index, const Size& size);

/// Checks that values fit their types, and that the device has room. Returns the bytes of device
/// memory that a sweep needs.
std::int64_t check_arguments(const Spec& spec, const Size& size, const DeviceInfo& device);

}  // namespace warpfit
