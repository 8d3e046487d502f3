#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "draft/block_space.hpp"

namespace warpfit::draft {

struct ProblemSize {
    std::string name;
    std::int64_t value = 1;
    bool is_given = false;  ///< The launch in the source has this value.
    std::string reason;
};

/// How an array of integers is filled, so that the kernel stays within its other arrays.
struct IndexFill {
    enum class Kind {
        random,          ///< Below `limit`.
        identity,        ///< Each is its own index, so that no two threads write to one place.
        segment_begins,  ///< Of segments that follow each other.
        segment_ends
    };

    Kind kind = Kind::random;
    Polynomial limit;
};

/// The number of items in a segment, and the most trips of a loop whose bound is data.
constexpr std::int64_t segment_length = 8;

/// A problem on which the kernel can run. Its polynomials are in the spec's names.
struct Problem {
    std::vector<ProblemSize> sizes;
    std::vector<BlockTunable> tunables;  ///< The block's, and maybe the items for each thread.
    std::array<Polynomial, 3> block;
    std::array<Polynomial, 3> grid;
    Polynomial shared_bytes;
    std::vector<std::string> constraints;

    std::map<std::string, Polynomial> integers;  ///< By path.
    /// For each of Usage::arrays, the bytes that its subscripts reach.
    struct Extent {
        Polynomial bytes;
        bool is_bounded = false;                  ///< If not, it is as long as the longest that is.
        bool has_an_item_for_each_block = false;  ///< Then `bytes` follows the config.
    };
    std::vector<Extent> extents;
    Polynomial fallback_items;  ///< For an array of which nothing is known.
    std::map<std::size_t, IndexFill> index_fills;
};

Problem guess_problem(const Usage& usage, const BlockSpace& block, const LaunchSite& site);

}  // namespace warpfit::draft
