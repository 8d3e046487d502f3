#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "run/known_kernels.hpp"

namespace warpfit::inject {

/// What became of each kernel's launches, for `--report`.
class Tally {
public:
    enum class Counted { launch, graph_node };

    void add(const Choice& choice, Counted counted);
    void note_missed_switch() { has_missed_switch_ = true; }
    /// Empty if nothing was launched.
    std::string text();

private:
    struct Outcomes {
        std::int64_t all = 0;
        std::int64_t replaced = 0;
        std::map<std::string, std::int64_t, std::less<>> kept;  ///< By reason.
    };

    std::atomic<bool> has_missed_switch_ = false;  ///< Of a thread's context.
    std::mutex mutex_;
    std::map<std::pair<std::string, Counted>, Outcomes> kernels_;
};

}  // namespace warpfit::inject
