#include "options/plan_target.hpp"

#include <fmt/format.h>

#include "plans/device_choice.hpp"
#include "remote.hpp"
#include "transport/http_client.hpp"

namespace warpfit::cli {

std::vector<Option> PlanTarget::options(const std::string& size_help, std::vector<Option> others) {
    others.insert(others.begin(), {{"NAME", &name, "The kernel", "", true},
                                   {"--size", &size, size_help, "AXIS=N,..."},
                                   {"--device", &device, "A device's id or key", "DEVICE"}});
    return others;
}

PinTarget PlanTarget::resolve(Store& store) const {
    const auto given = size.empty() ? std::nullopt : std::optional(parse_size(size));
    return {name, device_key_for(store, name, device), given};
}

std::string PlanTarget::url(const std::string& route) const {
    return fmt::format("{}/{}?device={}&size={}", kernel_target(name), route, url_encode(device),
                       url_encode(size));
}

}  // namespace warpfit::cli
