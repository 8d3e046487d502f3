#include "run/pointer_checks.hpp"

#include <algorithm>
#include <utility>

#include "ptx_launch/launch_arguments.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t most_cases = 64;

}  // namespace

PointerChecks::Span PointerChecks::span_around(const ptx::Pointer& pointer, std::uint64_t address) {
    const auto span = [&](std::uint64_t first, std::uint64_t count) {
        return Span{pointer.slot.parameter, pointer.slot.offset, first, count};
    };
    if (const auto [start, bytes] = allocations_.holding(address); bytes != 0) {
        return span(start, bytes);
    }
    return pointer.may_be_number && ptx::is_offset(address)
               ? span(-ptx::lowest_address, 2 * ptx::lowest_address)
               : span(address, 1);
}

ptx::Mismatch PointerChecks::check_unexpected(const ptx::LoadedVariant& loaded,
                                              const void* const* parameters) {
    // A program that allocates before each launch would gain nothing from a new case.
    if (const std::uint64_t changes = allocations_.changes();
        std::exchange(changes_, changes) != changes || cases_.size() > most_cases) {
        cases_.clear();
        last_ = 0;
        return ptx::check_allocations(rule_, loaded, parameters);
    }
    const auto known =
        std::ranges::find_if(cases_, [&](const Case& each) { return each.covers(parameters); });
    const auto index = static_cast<std::uint32_t>(known - cases_.begin());
    if (known == cases_.end()) {
        Case added{.outcome = ptx::check_allocations(rule_, loaded, parameters)};
        for (const ptx::Pointer& pointer : rule_.pointers) {
            if (!pointer.variable) {
                added.spans.push_back(span_around(pointer, bits_at(pointer.slot, parameters)));
            }
        }
        cases_.push_back(std::move(added));
    }
    cases_[last_].next = index;
    return take(index);
}

}  // namespace warpfit::inject
