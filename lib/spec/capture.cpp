#include "spec/capture.hpp"

#include <fmt/format.h>

namespace warpfit {

std::optional<std::string> skipped_work_warning(const Spec& spec, const Launch& advised) {
    const Dim3 threads = work_items(advised);
    for (const auto& [axis, count] :
         {std::pair('x', threads.x), {'y', threads.y}, {'z', threads.z}}) {
        const auto original = spec.sizes.find(fmt::format("threads_{}", axis));
        if (spec.captured && original != spec.sizes.end() && count < original->second) {
            return fmt::format(
                "Warning: this launch may skip work. It has {} threads along {}, and the program's "
                "had {}. It matched on this one input; use it only if the kernel loops over all "
                "of its data with a stride of the grid.",
                count, axis, original->second);
        }
    }
    return std::nullopt;
}

}  // namespace warpfit
