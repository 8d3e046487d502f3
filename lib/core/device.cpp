#include "core/device.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 3> backend_names = {"cuda", "hip", "opencl"};

std::string slug(std::string_view text) {
    std::string result;
    for (const char letter : lower_case(text)) {
        if (std::isalnum(static_cast<unsigned char>(letter)) || letter == '.' || letter == '_') {
            result += letter;
        } else if (!result.empty() && result.back() != '-') {
            result += '-';
        }
    }
    if (result.ends_with('-')) {
        result.pop_back();
    }
    return result.empty() ? "unknown" : result;
}

}  // namespace

std::string_view to_string(Backend backend) { return backend_names.at(static_cast<int>(backend)); }

Backend parse_backend(std::string_view name) {
    return parse_name<Backend>("back end", name, backend_names);
}

std::string DeviceClass::key() const {
    return fmt::format("{}/{}/{}/{}{}", to_string(backend), slug(architecture), slug(model),
                       sm_count, slice.empty() ? "" : "/" + slug(slice));
}

DeviceClass parse_device_key(std::string_view key) {
    const auto parts = split(key, '/');
    if (parts.size() == 4 || parts.size() == 5) {
        DeviceClass parsed{.backend = parse_backend(parts[0]),
                           .architecture = std::string(parts[1]),
                           .model = std::string(parts[2]),
                           .slice = parts.size() == 5 ? std::string(parts[4]) : ""};
        std::from_chars(parts[3].data(), parts[3].data() + parts[3].size(), parsed.sm_count);
        if (parsed.sm_count >= 0 && parsed.key() == lower_case(key)) {
            return parsed;
        }
    }
    throw InputError(fmt::format(
        "device \"{}\": not a key such as cuda/sm_90/nvidia-h100-pcie/114; `warpfit devices` "
        "lists this machine's",
        key.substr(0, 200)));
}

}  // namespace warpfit
