#include "spec/argument.hpp"

namespace warpfit {

bool is_variable(const Argument& argument, Backend backend) {
    const auto* array = std::get_if<ArrayArgument>(&argument.what);
    const auto* value = std::get_if<ValueArgument>(&argument.what);
    return backend != Backend::opencl && ((array != nullptr && array->memory == Memory::constant) ||
                                          (value != nullptr && value->memory == Memory::constant));
}

bool is_parameter(const Argument& argument, Backend backend) {
    if (const auto* array = std::get_if<ArrayArgument>(&argument.what);
        array && (array->address || array->in_struct)) {
        return false;
    }
    return backend == Backend::opencl || (!is_variable(argument, backend) &&
                                          !std::holds_alternative<LocalArgument>(argument.what));
}

}  // namespace warpfit
