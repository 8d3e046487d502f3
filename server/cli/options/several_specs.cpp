#include "options/several_specs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/any_spec.hpp"
#include "protocol/size_range.hpp"

namespace warpfit::cli {

std::vector<Spec> load_distinct_specs(const std::vector<std::string>& paths) {
    std::vector<Spec> specs;
    for (const std::string& path : paths) {
        Spec spec = load_any_spec(path);
        const auto namesake = std::ranges::find(specs, spec.name, &Spec::name);
        if (namesake == specs.end()) {
            specs.push_back(std::move(spec));
        } else if (namesake->hash != spec.hash) {
            throw InputError(fmt::format("{}: name: {} is named {} too", spec.files.origin,
                                         namesake->files.origin, spec.name));
        }
    }
    return specs;
}

std::vector<std::vector<Size>> sizes_of_each(const std::vector<Spec>& specs,
                                             const std::vector<std::string>& ranges) {
    std::vector<std::vector<Size>> sizes(specs.size());
    for (const std::string& text : ranges) {
        for (const Size& size : parse_size_range(text)) {
            bool taken = false;
            for (std::size_t kernel = 0; kernel < specs.size(); ++kernel) {
                if (std::ranges::all_of(size, [&](const auto& axis) {
                        return specs[kernel].sizes.contains(axis.first);
                    })) {
                    sizes[kernel].push_back(size);
                    taken = true;
                }
            }
            if (!taken) {
                throw InputError(fmt::format("--size {}: no kernel has these axes", text));
            }
        }
    }
    return sizes;
}

}  // namespace warpfit::cli
