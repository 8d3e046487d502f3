#include "worker/time_limit.hpp"

#include <sys/wait.h>

#include <algorithm>

namespace warpfit {
namespace {

constexpr double slice_s = 0.1;
constexpr double max_stopped_s = 2;

bool has_event(pid_t child, int options) {
    siginfo_t event{};
    return waitid(P_PID, child, &event, options | WNOHANG) == 0 && event.si_pid == child;
}

}  // namespace

bool is_stopped(pid_t child) { return has_event(child, WSTOPPED | WNOWAIT); }

bool was_continued(pid_t child) { return has_event(child, WCONTINUED); }

std::chrono::milliseconds TimeLimit::next_wait() {
    // A wait that took much longer than its slice means that this process was not running.
    const double passed_s = std::min(since_asked_.seconds(), 2 * slice_s);
    since_asked_ = {};
    (passed_s >= slice_s && is_stopped(child_) ? stopped_s_ : worked_s_) += passed_s;
    if (reached() || stopped_s_ >= max_stopped_s) {
        return {};
    }
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(std::min(slice_s, seconds_ - worked_s_)));
}

}  // namespace warpfit
