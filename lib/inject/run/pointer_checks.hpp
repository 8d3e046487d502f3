#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "ptx_launch/launch_rule.hpp"
#include "run/allocations.hpp"

namespace warpfit::inject {

/// Remembers the outcomes of ptx::check_allocations() for one thread's launches of one variant. An
/// outcome holds while each pointer stays in its allocation and the program allocates and frees
/// nothing. Programs go round their buffers, so each case also remembers the one that followed it.
class PointerChecks {
public:
    PointerChecks(const ptx::LaunchRule& rule, Allocations& allocations)
        : has_pointers_(!rule.pointers.empty()), allocations_(allocations), rule_(rule) {}

    ptx::Mismatch check(const ptx::LoadedVariant& loaded, const void* const* parameters) {
        if (!has_pointers_) {
            return ptx::Mismatch::none;
        }
        if (allocations_.changes() != changes_ || cases_.empty() ||
            !cases_[expected_].covers(parameters)) [[unlikely]] {
            return check_unexpected(loaded, parameters);
        }
        return take(expected_);
    }

private:
    /// The values of one pointer that count alike: `count` of them from `first` on, modulo 2^64.
    struct Span {
        std::uint32_t parameter = 0;
        std::uint32_t offset = 0;
        std::uint64_t first = 0;
        std::uint64_t count = 0;
    };

    struct Case {
        std::vector<Span> spans;
        ptx::Mismatch outcome = ptx::Mismatch::none;
        std::uint32_t next = 0;

        bool covers(const void* const* parameters) const {
            bool inside = true;
            for (const Span& span : spans) {
                std::uint64_t address = 0;
                std::memcpy(&address,
                            static_cast<const char*>(parameters[span.parameter]) + span.offset,
                            sizeof address);
                inside &= address - span.first < span.count;
            }
            return inside;
        }
    };

    ptx::Mismatch take(std::uint32_t index) {
        last_ = index;
        expected_ = cases_[index].next;
        return cases_[index].outcome;
    }

    [[gnu::cold, gnu::noinline]] ptx::Mismatch check_unexpected(const ptx::LoadedVariant& loaded,
                                                                const void* const* parameters);
    Span span_around(const ptx::Pointer& pointer, std::uint64_t address);

    bool has_pointers_;
    std::vector<Case> cases_;
    std::uint32_t last_ = 0;
    std::uint32_t expected_ = 0;
    std::uint64_t changes_ = 0;
    Allocations& allocations_;
    const ptx::LaunchRule& rule_;
};

}  // namespace warpfit::inject
