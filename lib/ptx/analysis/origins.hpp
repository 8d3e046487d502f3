#pragma once

#include <bitset>
#include <string>
#include <unordered_map>
#include <vector>

#include "ptx/analysis/parameters.hpp"
#include "ptx_launch/launch_rule.hpp"

namespace warpfit::ptx {

/// Members of `Origins::pointers`.
using PointerSet = std::bitset<most_pointers>;

/// What a value may have been derived from, if it is used as an address.
struct Origin {
    PointerSet pointers;
    bool not_global = false;    ///< The address of local or shared memory, or of a parameter.
    bool unknown = false;       ///< A pointer from memory, or one put together from parts.
    bool shifted_down = false;  ///< Shifted right or divided, so that scaling it may restore it.
    bool shifted_up = false;    ///< Shifted into the upper half, as one part of a pointer would be.

    /// Whether an access at this address stays within the allocations of `pointers`, or outside
    /// global memory.
    bool is_known() const { return !unknown && !shifted_up && (pointers.any() || not_global); }

    Origin& operator|=(const Origin& other);
    bool operator==(const Origin&) const = default;
};

/// Where a program's addresses come from. It assumes what C++ demands: that adding an index to a
/// pointer does not carry it out of its allocation.
struct Origins {
    /// The module's variables, and then the 64-bit values among the kernel's parameters.
    std::vector<Pointer> pointers;
    /// Of registers and variables, over all of their assignments.
    std::unordered_map<std::string, Origin> of_name;

    Origin of(const Operand& operand) const;
    /// Of the address of a load, store or atomic.
    Origin of_access(const Instruction& access) const;
};

Origins find_origins(const Program& program, const std::vector<ParameterLoad>& loads,
                     Effort& effort);

/// Pairs of members of `Origins::pointers` that a rewrite needs to lie in different allocations.
class Separation {
public:
    void require(const PointerSet& first, const PointerSet& second);
    /// Sets the rule's `pointers` and `apart`.
    void write_to(LaunchRule& rule, const Origins& origins) const;

private:
    std::vector<PointerSet> apart_from_ = std::vector<PointerSet>(most_pointers);
};

}  // namespace warpfit::ptx
