#include "formats/foreign_names.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace warpfit {

std::string positional_axis(std::size_t index) {
    return "size_" + (index < 3 ? std::string(1, "xyz"[index]) : std::to_string(index));
}

std::string kernel_name_for(std::string_view foreign) {
    std::string name;
    for (const char letter : foreign.substr(0, foreign.find('<')).substr(0, 128)) {
        if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
            (letter == '-' && !name.empty())) {
            name += letter;
        } else if (!name.empty() && name.back() != '.') {
            name += '.';
        }
    }
    return name.empty() ? "kernel" : name;
}

DeviceClass device_class_for(std::string_view name) {
    // AMD's products are often named without the brand: MI250X, W7800, RX 7900, gfx90a.
    static const std::regex amd(
        R"(amd|radeon|instinct|(^|[^a-z0-9])(mi ?\d{2,3}|w\d{4}|rx ?\d{3,4}|gfx\d|vega|firepro))");
    static const std::regex neither(
        R"(intel|apple|adreno|(^|[^a-z])(arc|cpu|iris|mali|xeon)($|[^a-z]))");
    std::string model(name.substr(0, 128));
    const std::string lower = lower_case(model);
    const Backend backend = std::regex_search(lower, amd)       ? Backend::hip
                            : std::regex_search(lower, neither) ? Backend::opencl
                                                                : Backend::cuda;
    // A key keeps only ASCII letters and digits, so a hash stands for what it would lose.
    if (name.size() > model.size() ||
        std::ranges::any_of(name, [](unsigned char letter) { return letter > 127; })) {
        model += ' ' + content_hash(name).substr(0, 8);
    }
    return {backend, "unknown", model};
}

}  // namespace warpfit
