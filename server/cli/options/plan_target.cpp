#include "options/plan_target.hpp"

#include <fmt/format.h>

#include "plans/device_choice.hpp"
#include "remote.hpp"
#include "transport/http_client.hpp"

namespace warpfit::cli {

std::vector<Option> PlanTarget::options(const std::string& size_help, std::vector<Option> others) {
    others.insert(others.begin(), {name_option(name_),
                                   hash_option(hash_),
                                   {"--size", &size_, size_help, "AXIS=N,..."},
                                   {"--device", &device_, "A device's id or key", "DEVICE"}});
    return others;
}

const KernelName& PlanTarget::kernel() {
    return kernel_ ? *kernel_ : kernel_.emplace(parse_kernel_name(name_, hash_));
}

PinTarget PlanTarget::given() {
    return {kernel().name, device_, size_.empty() ? std::nullopt : std::optional(parse_size(size_)),
            kernel().version};
}

PinTarget PlanTarget::resolve(Store& store) {
    PinTarget target = given();
    target.device_key = device_key_for(store, target.kernel, device_, target.version);
    return target;
}

std::string PlanTarget::url(const std::string& route) {
    return fmt::format("{}/{}?device={}&size={}{}", kernel_target(kernel().name), route,
                       url_encode(device_), url_encode(size_), hash_query(kernel().version));
}

}  // namespace warpfit::cli
