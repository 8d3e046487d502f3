#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/device.hpp"

/// T1 specs and imported results are named alike, so that the results of a spec seed its search.
namespace warpfit {

/// `size_x`, `size_y`, `size_z`, `size_3`, ...: other tools' axes have only a position.
std::string positional_axis(std::size_t index);

/// A kernel's name from another tool's: `img::blur<float>` becomes `img.blur`.
std::string kernel_name_for(std::string_view foreign);

/// The class of a device of which another tool gives only the name. Its back end is a guess from
/// the name's words, and names that differ in any letter, of any script, get different keys.
DeviceClass device_class_for(std::string_view name);

}  // namespace warpfit
