#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "base/error.hpp"

/// Telling trouble of the machine from a fault of the config that a worker was busy with.
namespace warpfit {

/// What this process lacks at this moment, if anything: memory, or room in a folder to which
/// compilers and drivers write. They report either as an ordinary failure, or simply crash.
std::optional<std::string> host_shortage();

/// The trouble of the machine that explains a failure which has just happened, if there is any.
std::optional<std::string> machine_cause(const Failure& failure);

/// Paces the tries at one piece of work, and ends them.
class Retries {
public:
    explicit Retries(std::stop_token stop) : stop_(std::move(stop)) {}

    /// Pauses before the next try, longer each time. After some seconds of failures it throws
    /// instead: a MachineFault if the machine is to blame, else a Failure. May throw Stopped.
    void after(const Failure& failure);
    /// Whether after() would give up on a failure that has no machine_cause().
    bool on_last_try() const;

private:
    std::stop_token stop_;
    int explained_ = 0;
    int unexplained_ = 0;
};

/// Calls `work` again while it throws a Failure that has a machine_cause(), as Retries allows.
template <class Work>
auto despite_machine_faults(const std::stop_token& stop, const Work& work) {
    for (Retries retries(stop);;) {
        try {
            return work();
        } catch (const Failure& failure) {
            const auto cause = machine_cause(failure);
            if (!cause) {
                throw;
            }
            retries.after(MachineFault(*cause));
        }
    }
}

}  // namespace warpfit
