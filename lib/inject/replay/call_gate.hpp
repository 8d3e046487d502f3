#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace warpfit::inject {

/// Lets one thread have the device to itself for a while. Every call that could change device
/// memory passes through the gate, and a thread that is inside such a call may close it to all
/// others.
///
/// A thread that is held up could be one that the device is waiting for, so no wait is longer than
/// `patience`. The program then goes on, and the closing thread learns that it was not alone.
class CallGate {
public:
    explicit CallGate(std::chrono::milliseconds patience) : patience_(patience) {}

    /// Around a call. enter() waits while the gate is closed.
    void enter();
    void leave();

    /// Keeps other threads out, and waits for those that are inside to leave. Returns whether
    /// they did.
    bool close();
    /// Returns whether the caller was alone from close() until now.
    bool open();

private:
    const std::chrono::milliseconds patience_;
    std::mutex mutex_;
    std::condition_variable changed_;
    int inside_ = 0;
    bool closed_ = false;
    bool alone_ = false;
};

}  // namespace warpfit::inject
