#pragma once

// What must hold on every target. On a GPU each check sees all the shapes that the tuner tries.

#include <cmath>
#include <limits>
#include <vector>

#include "checking.hpp"
#include "eight_loops.hpp"

namespace portable {

template <std::size_t Rank, class Body>
void require_each_index_once(const warpfit::Extent (&extents)[Rank], const Shared<int>& visits,
                             const Body& body) {
    const int launches =
        settle([&] { return warpfit::parallel_for("visit", extents, body); }, [] {});
    REQUIRE(visits.all_equal(launches));
}

inline void each_index_is_visited_once_in_one_dimension() {
    for (const int count : {1, 33, 1000003}) {
        const Shared<int> visits(count);
        int* at = visits.begin();
        require_each_index_once({count}, visits, [=] WARPFIT_DEVICE(Index i) { ++at[i]; });
    }
}

inline void each_index_is_visited_once_in_two_dimensions() {
    const Index sizes[][2] = {{1, 1}, {1001, 259}, {3, 300007}, {70001, 2}};
    for (const auto& size : sizes) {
        const Index nx = size[0];
        const Shared<int> visits(nx * size[1]);
        int* at = visits.begin();
        require_each_index_once({nx, size[1]}, visits,
                                [=] WARPFIT_DEVICE(Index x, Index y) { ++at[y * nx + x]; });
    }
}

inline void each_index_is_visited_once_in_three_dimensions() {
    const unsigned sizes[][3] = {{67, 45, 131}, {1, 2, 200003}};
    for (const auto& size : sizes) {
        const Index nx = size[0];
        const std::size_t ny = size[1];
        const Shared<int> visits(nx * ny * size[2]);
        int* at = visits.begin();
        require_each_index_once(
            {nx, ny, size[2]}, visits,
            [=] WARPFIT_DEVICE(Index x, Index y, Index z) { ++at[(z * ny + y) * nx + x]; });
    }
}

inline void an_empty_loop_runs_nothing_and_reduces_to_the_identity() {
    const Shared<int> values(1, 7);
    int* value = values.begin();
    warpfit::parallel_for("empty", -5, [=] WARPFIT_DEVICE(Index) { *value = 1; });
    warpfit::parallel_for("empty", {9, 0}, [=] WARPFIT_DEVICE(Index, Index) { *value = 2; });
    synchronise();
    REQUIRE(*value == 7);
    warpfit::parallel_reduce("empty", {0, 9}, value, warpfit::Min<int>{},
                             [] WARPFIT_DEVICE(Index, Index) { return 3; });
    synchronise();
    REQUIRE(*value == std::numeric_limits<int>::max());
}

inline void too_many_indices_are_refused_by_name() {
    std::string message;
    try {
        warpfit::parallel_for("huge", {Index{1} << 40, Index{1} << 40},
                              [] WARPFIT_DEVICE(Index, Index) {});
    } catch (const warpfit::LaunchError& error) {
        message = error.what();
    }
    REQUIRE(message == "loop \"huge\": it has more than 2^62 indices");
}

template <std::size_t Rank, class Value, class Reduction, class Body>
void require_reduction(const warpfit::Extent (&extents)[Rank], Value expected,
                       const Reduction& reduction, const Body& body) {
    const Shared<Value> result(1);
    settle(
        [&] { return warpfit::parallel_reduce("fold", extents, result.begin(), reduction, body); },
        [&] {
            REQUIRE(*result.begin() == expected);
            *result.begin() = {};
        });
}

inline void sums_are_exact_in_every_dimension() {
    const warpfit::Sum<Index> sum;
    for (const Index count : {1, 31, 1000003}) {
        require_reduction({count}, count * (count + 1) / 2, sum,
                          [] WARPFIT_DEVICE(Index i) { return i + 1; });
    }
    require_reduction({37, 53, 101}, Index{36 * 37 / 2} * (52 * 53 / 2) * (100 * 101 / 2), sum,
                      [] WARPFIT_DEVICE(Index x, Index y, Index z) { return x * y * z; });
}

inline void extremes_pass_over_nans() {
    const float nan = std::nanf("");
    const auto value = [=] WARPFIT_DEVICE(Index x, Index y) {
        return x % 7 == 0 ? nan : static_cast<float>(x - 2 * y);
    };
    require_reduction({500, 300}, 499.0F, warpfit::Max<float>{}, value);
    require_reduction({500, 300}, -597.0F, warpfit::Min<float>{}, value);
}

/// Too large for every thread of a large block to have one in shared memory.
struct Histogram {
    int counts[64];
    bool operator==(const Histogram& other) const {
        return std::equal(counts, counts + 64, other.counts);
    }
};

struct AddHistograms {
    Histogram identity{};
    WARPFIT_DEVICE Histogram operator()(Histogram a, const Histogram& b) const {
        for (int bin = 0; bin < 64; ++bin) {
            a.counts[bin] += b.counts[bin];
        }
        return a;
    }
};

inline void a_struct_is_reduced_by_its_own_rule() {
    Histogram expected{};
    std::fill(expected.counts, expected.counts + 64, 1000);
    require_reduction({64000}, expected, AddHistograms{}, [] WARPFIT_DEVICE(Index i) {
        Histogram one{};
        one.counts[i % 64] = 1;
        return one;
    });
}

/// Visits the indices in the plainest way: on a GPU, with a block of one thread for each row.
template <std::size_t Rank, class Body>
#if WARPFIT_GPU
__global__ void visit_plainly(warpfit::loops::Range<Rank> range, Body body) {
    for (Index x = 0; x < range.along(0); ++x) {
        warpfit::call_at<Rank>(body, x, blockIdx.x, blockIdx.y);
    }
}
#else
void visit_plainly(warpfit::loops::Range<Rank> range, Body body) {
    for (Index z = 0; z < range.along(2); ++z) {
        for (Index y = 0; y < range.along(1); ++y) {
            for (Index x = 0; x < range.along(0); ++x) {
                warpfit::call_at<Rank>(body, x, y, z);
            }
        }
    }
}
#endif

struct CompareWithPlainVisit {
    const Shared<float>& out;
    int loops = 0;

    template <std::size_t Rank, class Body>
    void operator()(const char* name, const warpfit::Extent (&extents)[Rank], const Body& body) {
        const warpfit::loops::Range<Rank> range(name, extents);
        std::fill(out.begin(), out.end(), -1.0F);
#if WARPFIT_GPU
        visit_plainly<<<dim3(range.along(1), range.along(2)), 1>>>(range, body);
#else
        visit_plainly(range, body);
#endif
        synchronise();
        REQUIRE(!out.all_equal(-1));
        const std::vector<float> expected(out.begin(), out.end());
        std::fill(out.begin(), out.end(), -1.0F);
        settle([&] { return warpfit::parallel_for(name, extents, body); },
               [&] {
                   REQUIRE(std::equal(out.begin(), out.end(), expected.begin(),
                                      [](float a, float b) { return std::abs(a - b) < 1e-4F; }));
                   std::fill(out.begin(), out.end(), -1.0F);
               });
        ++loops;
    }
};

inline void the_benchmarks_eight_loops_give_the_results_of_a_plain_visit() {
    constexpr Index side = 256;
    const Shared<float> in(side * side);
    const Shared<float> out(side * side);
    for (Index i = 0; i < side * side; ++i) {
        in.begin()[i] = static_cast<float>(i * 7919 % 1009) / 1009;
    }
    CompareWithPlainVisit compare{out};
    eight_loops::for_each_loop({in.begin(), out.begin(), side}, compare);
    REQUIRE(compare.loops == 8);
}

/// Returns the number of failures.
inline int run_checks() {
    return RUN(each_index_is_visited_once_in_one_dimension) +
           RUN(each_index_is_visited_once_in_two_dimensions) +
           RUN(each_index_is_visited_once_in_three_dimensions) +
           RUN(an_empty_loop_runs_nothing_and_reduces_to_the_identity) +
           RUN(too_many_indices_are_refused_by_name) + RUN(sums_are_exact_in_every_dimension) +
           RUN(extremes_pass_over_nans) + RUN(a_struct_is_reduced_by_its_own_rule) +
           RUN(the_benchmarks_eight_loops_give_the_results_of_a_plain_visit);
}

}  // namespace portable
