#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "ptx_launch/launch_rule.hpp"
#include "run/allocations.hpp"

namespace warpfit::inject {

/// Remembers the outcomes of ptx::check_allocations() for one thread's launches of one variant. An
/// outcome holds whenever the program has the same allocations, and each pointer is in the same
/// one.
class PointerChecks {
public:
    PointerChecks(const ptx::LaunchRule& rule, Allocations& allocations);

    ptx::Mismatch check(const ptx::LoadedVariant& loaded, const void* const* parameters) {
        if (!has_pointers_) {
            return ptx::Mismatch::none;
        }
        const std::uint64_t fingerprint = allocations_.fingerprint();
        std::uint64_t hash = fingerprint;
        for (Argument& argument : arguments_) {
            std::memcpy(&argument.value,
                        static_cast<const char*>(parameters[argument.parameter]) + argument.offset,
                        sizeof argument.value);
            hash = (hash + argument.value) * 0x9e3779b97f4a7c15;
        }
        std::uint8_t& guess = guesses_[hash >> 56];
        if (!covers(guess, fingerprint)) [[unlikely]] {
            guess = find_case(loaded, parameters);
        }
        return cases_[guess].outcome;
    }

private:
    /// A pointer among the parameters, and its value at the present launch.
    struct Argument {
        std::uint16_t parameter = 0;  ///< CUDA allows under 32 KiB for all of them.
        std::uint16_t offset = 0;
        bool may_be_number = false;
        std::uint64_t value = 0;
    };

    /// The values of one argument that count alike: `count` of them from `first` on, modulo 2^64.
    struct Span {
        std::uint64_t first = 0;
        std::uint64_t count = 0;
    };

    struct Case {
        std::uint64_t fingerprint = 0;  ///< Of the allocations.
        ptx::Mismatch outcome = ptx::Mismatch::none;
        std::uint32_t first_span = 0;  ///< In `spans_`. It has one for each argument.
    };

    bool covers(std::size_t index, std::uint64_t fingerprint) const {
        if (index >= cases_.size() || cases_[index].fingerprint != fingerprint) [[unlikely]] {
            return false;
        }
        bool inside = true;
        for (const Span* span = spans_.data() + cases_[index].first_span;
             const Argument& argument : arguments_) {
            inside &= argument.value - span->first < span->count;
            ++span;
        }
        return inside;
    }

    [[gnu::noinline]] std::uint8_t find_case(const ptx::LoadedVariant& loaded,
                                             const void* const* parameters);
    [[gnu::cold, gnu::noinline]] void add_case(const ptx::LoadedVariant& loaded,
                                               const void* const* parameters);
    Span span_around(const Argument& argument);

    bool has_pointers_;
    Allocations& allocations_;
    std::vector<Argument> arguments_;
    std::vector<Case> cases_;
    std::vector<Span> spans_;
    /// By a hash of the fingerprint and the arguments, the case that last covered them.
    std::array<std::uint8_t, 256> guesses_{};
    const ptx::LaunchRule& rule_;
};

}  // namespace warpfit::inject
