#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "select/bundle.hpp"
#include "store/pins.hpp"

/// What `warpfit run` is given, from the results of `optimize`.
namespace warpfit {

/// Whether a kernel version is of an unmodified program, and has variants for `run`.
bool has_substitutes(Store& store, const std::string& kernel_hash);

/// The served substitutes of all kernels.
Bundle substitute_bundle(Store& store);
/// Those of some kernel versions, for one class of device or, if `device_key` is empty, for all.
Bundle substitute_bundle(Store& store, const std::vector<std::string>& kernel_hashes,
                         const std::string& device_key = "");

/// `given`, completed from the config that is served now. Throws InputError unless that is the
/// program's own kernel or one of its stored substitutes.
Config substitute_to_pin(Store& store, const PinScope& scope, const Config& given);

/// The bundle in this user's cache that holds the substitutes of a store's file or a daemon's URL.
std::filesystem::path substitute_file(const std::string& source);
/// Makes it hold these bytes. Throws Failure.
void keep_substitute_file(const std::filesystem::path& file, const std::string& bytes);
/// Brings the store's file up to date if it has one, for programs that `run --print-env` set up.
void refresh_substitute_file(Store& store);

}  // namespace warpfit
