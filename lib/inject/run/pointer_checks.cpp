#include "run/pointer_checks.hpp"

#include "run/allocations.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t most_cases = 64;

}  // namespace

PointerChecks::PointerChecks(const ptx::LaunchRule& rule, Allocations& allocations)
    : has_pointers_(!rule.pointers.empty()),
      fingerprint_(allocations.fingerprint()),
      allocations_(allocations),
      rule_(rule) {
    for (const ptx::Pointer& pointer : rule.pointers) {
        if (!pointer.variable) {
            arguments_.push_back({static_cast<std::uint16_t>(pointer.slot.parameter),
                                  static_cast<std::uint16_t>(pointer.slot.offset),
                                  pointer.may_be_number});
        }
    }
}

PointerChecks::Span PointerChecks::span_around(std::uint64_t value, bool may_be_number) {
    if (const auto [start, bytes] = allocations_.holding(value); bytes != 0) {
        return {start, bytes};
    }
    return may_be_number && ptx::is_offset(value)
               ? Span{-ptx::lowest_address, 2 * ptx::lowest_address}
               : Span{value, 1};
}

ptx::Mismatch PointerChecks::check(const ptx::LoadedVariant& loaded,
                                   const void* const* parameters) {
    if (const ptx::Mismatch known = recall(parameters); known != ptx::Mismatch::not_loaded) {
        return known;
    }
    if (cases_.size() == most_cases) {
        cases_.clear();
        spans_.clear();
    }
    const auto frozen = allocations_.freeze();
    for (const Argument& argument : arguments_) {
        spans_.push_back(span_around(argument.value_in(parameters), argument.may_be_number));
    }
    cases_.push_back({fingerprint_, ptx::check_allocations(rule_, loaded, parameters)});
    return cases_.back().outcome;
}

}  // namespace warpfit::inject
