#include "profile/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/figures.hpp"
#include "profile/kernel_names.hpp"

namespace warpfit {
namespace {

Json shape_text(const Json& shape) {
    const bool known = !shape.at("occupancy").is_null();
    const double waves = known ? shape.at("waves").get<double>() : 0;
    const auto limiters = shape.at("limiters").get<std::vector<std::string>>();
    return {{"time", format_time(shape.at("time_us"))},
            {"occupancy", known ? fmt::format("{} ({})", format_share(shape.at("occupancy")),
                                              fmt::join(limiters, ", "))
                                : ""},
            {"waves", !known        ? ""
                      : waves < 100 ? fmt::format("{:.3g}", waves)
                                    : fmt::format("{:.0f}", waves)}};
}

}  // namespace

Json worded_profile(Json profile) {
    Json& kernels = profile.at("kernels");
    std::vector<std::string> names;
    names.reserve(kernels.size());
    for (const Json& kernel : kernels) {
        names.push_back(kernel.at("name"));
    }
    names = distinct_names(names);
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        Json& kernel = kernels[index];
        for (Json& shape : kernel.at("shapes")) {
            shape["text"] = shape_text(shape);
        }
        // An older profile does not say which shape its reason is about.
        const bool is_unknown = !kernel.contains("why_shape") && kernel.at("shapes").size() > 1;
        const std::string why = kernel.at("why");
        kernel.emplace("why_shape", 0);
        kernel["text"] = {{"name", names[index]},
                          {"share", format_share(kernel.at("share"), 1)},
                          {"why", is_unknown ? "in one of its shapes, " + why : why}};
    }
    profile["text"] = {{"gpu_time", format_time(profile.at("gpu_time_us"))}};
    return profile;
}

}  // namespace warpfit
