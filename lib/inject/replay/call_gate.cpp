#include "replay/call_gate.hpp"

namespace warpfit::inject {

void CallGate::enter() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, patience_, [&] { return !closed_; })) {
        closed_ = alone_ = false;
        changed_.notify_all();
    }
    ++inside_;
}

void CallGate::leave() {
    const std::scoped_lock lock(mutex_);
    --inside_;
    changed_.notify_all();
}

bool CallGate::close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    alone_ = changed_.wait_for(lock, patience_, [&] { return inside_ == 1; }) && closed_;
    return alone_;
}

bool CallGate::open() {
    const std::scoped_lock lock(mutex_);
    closed_ = false;
    changed_.notify_all();
    return alone_;
}

}  // namespace warpfit::inject
