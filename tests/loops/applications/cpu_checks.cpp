#include <omp.h>

#include <set>
#include <vector>

#include "portable_checks.hpp"

namespace {

void a_loop_uses_all_threads() {
    omp_set_num_threads(3);
    std::vector<int> threads(10);
    warpfit::parallel_for("threads", {5, 2},
                          [&](Index x, Index y) { threads[y * 5 + x] = omp_get_thread_num(); });
    REQUIRE(std::set<int>(threads.begin(), threads.end()).size() == 3);
}

void a_sum_has_the_same_bits_on_any_number_of_threads() {
    std::set<float> sums;
    for (const int threads : {1, 2, 5}) {
        omp_set_num_threads(threads);
        float sum = 0;
        warpfit::parallel_reduce("series", 100000, &sum, warpfit::Sum<float>{},
                                 [](Index i) { return 1 / static_cast<float>(i + 1); });
        sums.insert(sum);
    }
    REQUIRE(sums.size() == 1 && std::abs(*sums.begin() - 12.0901F) < 1e-3F);
}

}  // namespace

int main() {
    return portable::run_checks() + RUN(a_loop_uses_all_threads) +
           RUN(a_sum_has_the_same_bits_on_any_number_of_threads);
}
