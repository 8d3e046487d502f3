#include "run/pointer_checks.hpp"

#include "ptx_launch/launch_arguments.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t most_cases = 64;

}  // namespace

PointerChecks::PointerChecks(const ptx::LaunchRule& rule, Allocations& allocations)
    : has_pointers_(!rule.pointers.empty()), allocations_(allocations), rule_(rule) {
    for (const ptx::Pointer& pointer : rule.pointers) {
        if (!pointer.variable) {
            arguments_.push_back({static_cast<std::uint16_t>(pointer.slot.parameter),
                                  static_cast<std::uint16_t>(pointer.slot.offset),
                                  pointer.may_be_number});
        }
    }
}

PointerChecks::Span PointerChecks::span_around(const Argument& argument) {
    if (const auto [start, bytes] = allocations_.holding(argument.value); bytes != 0) {
        return {start, bytes};
    }
    return argument.may_be_number && ptx::is_offset(argument.value)
               ? Span{-ptx::lowest_address, 2 * ptx::lowest_address}
               : Span{argument.value, 1};
}

void PointerChecks::add_case(const ptx::LoadedVariant& loaded, const void* const* parameters) {
    if (cases_.size() == most_cases) {
        cases_.clear();
        spans_.clear();
    }
    const auto first_span = static_cast<std::uint32_t>(spans_.size());
    const auto frozen = allocations_.freeze();
    for (const Argument& argument : arguments_) {
        spans_.push_back(span_around(argument));
    }
    cases_.push_back({allocations_.fingerprint(), ptx::check_allocations(rule_, loaded, parameters),
                      first_span});
}

std::uint8_t PointerChecks::find_case(const ptx::LoadedVariant& loaded,
                                      const void* const* parameters) {
    const std::uint64_t fingerprint = allocations_.fingerprint();
    for (std::size_t index = cases_.size(); index-- > 0;) {
        if (covers(index, fingerprint)) {
            return static_cast<std::uint8_t>(index);
        }
    }
    add_case(loaded, parameters);
    return static_cast<std::uint8_t>(cases_.size() - 1);
}

}  // namespace warpfit::inject
