#pragma once

#include <array>
#include <atomic>
#include <cstdint>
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
            hash = (hash + argument.value_in(parameters)) * 0x9e3779b97f4a7c15;
        }
        std::uint8_t& guess = guesses_[hash >> 56];
        if (!covers(guess, fingerprint, parameters) && !find_case(guess, fingerprint, parameters))
            [[unlikely]] {
            return ptx::Mismatch::not_loaded;
        }
        return cases_[guess].outcome;
    }

private:
    /// A pointer among the parameters.
    struct Argument {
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

    bool covers(std::size_t index, std::uint64_t fingerprint, const void* const* parameters) const {
        if (index >= cases_.size() || cases_[index].fingerprint != fingerprint) [[unlikely]] {
            return false;
        }
        bool inside = true;
        for (const Span* span = spans_.data() + index * arguments_.size();
             const Argument& argument : arguments_) {
            inside &= argument.value_in(parameters) - span->first < span->count;
            ++span;
        }
        return inside;
    }

    [[gnu::noinline]] bool find_case(std::uint8_t& found, std::uint64_t fingerprint,
                                     const void* const* parameters) const {
        for (std::size_t index = cases_.size(); index-- > 0;) {
            if (covers(index, fingerprint, parameters)) {
                found = static_cast<std::uint8_t>(index);
                return true;
            }
        }
        return false;
    }

    Span span_around(std::uint64_t value, bool may_be_number);

    bool has_pointers_;
    const std::atomic<std::uint64_t>& fingerprint_;  ///< That of `allocations_`.
    std::vector<Argument> arguments_;
    std::vector<Case> cases_;
    std::vector<Span> spans_;  ///< For each case, one for each argument.
    /// By a hash of the fingerprint and the arguments, the case that last covered them.
    std::array<std::uint8_t, 256> guesses_{};
    Allocations& allocations_;
    const ptx::LaunchRule& rule_;
};

}  // namespace warpfit::inject
