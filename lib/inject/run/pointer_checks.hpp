#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <ranges>
#include <vector>

#include "ptx_launch/launch_arguments.hpp"

namespace warpfit::inject {

class Allocations;

/// Remembers the outcomes of ptx::check_allocations() for one thread's launches of one variant. An
/// outcome holds whenever the program has the same allocations, and each pointer is in the same
/// one.
class PointerChecks {
public:
    PointerChecks(const ptx::LaunchRule& rule, Allocations& allocations);

    ptx::Mismatch check(const ptx::LoadedVariant& loaded, const void* const* parameters);

    /// The remembered outcome, or `not_loaded` if none holds.
    ptx::Mismatch recall(const void* const* parameters) {
        if (!has_pointers_) {
            return ptx::Mismatch::none;
        }
        const std::uint64_t fingerprint = fingerprint_;
        std::uint64_t hash = fingerprint;
        for (const Argument& argument : arguments_) {
            hash = std::rotl((hash + argument.value_in(parameters)) * 0x9e3779b97f4a7c15, 32);
        }
        Seen& seen = seen_[hash % seen_.size()];
        if (seen.hash != hash || seen.outcome == ptx::Mismatch::not_loaded) [[unlikely]] {
            seen = {hash, find_case(fingerprint, parameters)};
        }
        return seen.outcome;
    }

private:
    /// A pointer among the parameters.
    struct alignas(8) Argument {
        std::uint64_t value_in(const void* const* parameters) const {
            return ptx::bits_at({parameter, offset, 8}, parameters);
        }

        std::uint16_t parameter = 0;  ///< CUDA allows under 32 KiB for all of them.
        std::uint16_t offset = 0;
        bool may_be_number = false;
    };

    /// The values of one argument that count alike: `count` of them from `first` on, modulo 2^64.
    struct Span {
        std::uint64_t first = 0;
        std::uint64_t count = 0;
    };

    struct Case {
        std::uint64_t fingerprint = 0;  ///< Of the allocations.
        ptx::Mismatch outcome = ptx::Mismatch::none;
    };

    /// Most launches repeat the very pointers of an earlier one. They are known by a hash of these
    /// and the fingerprint, which is as unlikely to mislead as the fingerprint itself.
    struct Seen {
        std::uint64_t hash = 0;
        ptx::Mismatch outcome = ptx::Mismatch::not_loaded;
    };

    [[gnu::noinline]] ptx::Mismatch find_case(std::uint64_t fingerprint,
                                              const void* const* parameters) const {
        const auto is_inside = [parameters](const Argument& argument, const Span& span) {
            return argument.value_in(parameters) - span.first < span.count;
        };
        const Span* spans = spans_.data() + spans_.size();
        for (const Case& each : std::views::reverse(cases_)) {
            spans -= arguments_.size();
            if (each.fingerprint == fingerprint &&
                std::equal(arguments_.begin(), arguments_.end(), spans, is_inside)) {
                return each.outcome;
            }
        }
        return ptx::Mismatch::not_loaded;
    }

    Span span_around(std::uint64_t value, bool may_be_number);

    bool has_pointers_;
    const std::atomic<std::uint64_t>& fingerprint_;  ///< That of `allocations_`.
    std::vector<Argument> arguments_;
    std::vector<Case> cases_;
    std::vector<Span> spans_;  ///< For each case, one for each argument.
    std::array<Seen, 64> seen_{};
    Allocations& allocations_;
    const ptx::LaunchRule& rule_;
};

}  // namespace warpfit::inject
