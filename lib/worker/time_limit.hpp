#pragma once

#include <sys/types.h>

#include <chrono>

#include "base/stopwatch.hpp"

namespace warpfit {

/// Whether a signal such as SIGSTOP holds a child process at this moment.
bool is_stopped(pid_t child);
/// Whether a child process was stopped and has gone on since this was last asked.
bool was_continued(pid_t child);

/// A limit on how long a child process may work. Time in which the child or this process was
/// stopped does not count, as when a batch system suspends the job.
class TimeLimit {
public:
    TimeLimit(pid_t child, double seconds) : child_(child), seconds_(seconds) {}

    /// How long to wait before asking again. Zero once the limit is reached, or once the child has
    /// stayed stopped for a few seconds in which this process ran.
    std::chrono::milliseconds next_wait();

    double seconds() const { return seconds_; }
    bool reached() const { return worked_s_ >= seconds_; }

private:
    pid_t child_;
    double seconds_;
    double worked_s_ = 0;
    double stopped_s_ = 0;
    Stopwatch since_asked_;
};

}  // namespace warpfit
