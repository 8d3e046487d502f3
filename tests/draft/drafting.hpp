#pragma once

#include <string>
#include <vector>

#include "draft/spec_text.hpp"

namespace warpfit::testing {

/// The draft of the first kernel in `source`, with the types that its text declares.
inline draft::OrderedJson drafted(const std::string& source, Backend language = Backend::cuda) {
    using namespace draft;
    const Outline outline(tokenize(source), language);
    const TypeScope types(outline);
    for (const Function& kernel : outline.functions) {
        std::vector<Input> parameters;
        parameters.reserve(kernel.parameters.size());
        for (const Declaration& each : kernel.parameters) {
            parameters.push_back(
                {each.name, types.parameter_type(each),
                 each.has("__local") ? Input::Kind::local_memory : Input::Kind::parameter});
        }
        if (kernel.is_kernel) {
            return OrderedJson::parse(
                complete_spec(OrderedJson::object(), outline, kernel, types, parameters, {}).text);
        }
    }
    return nullptr;
}

}  // namespace warpfit::testing
