#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>

namespace warpfit::client {

/// A thread that stays out of the host program's way. It takes no signals, it is ended before a
/// fork so that no library is caught holding a lock, and it is ended at exit before the libraries
/// that it uses are torn down.
class Background {
public:
    class Work {
    public:
        /// The thread's body, which may be run again after it has been stopped.
        virtual void run(const std::stop_token& stop) = 0;
        /// Briefly lets the thread finish what is pending, before it is stopped for good.
        virtual void wind_up() = 0;
        /// Around a fork, while the thread is stopped.
        virtual void before_fork() = 0;
        virtual void after_fork(bool in_child) = 0;

    protected:
        /// How long wind_up() may wait, so that even a very short run saves its results.
        static constexpr std::chrono::milliseconds closing_wait{250};

        ~Work() = default;
    };

    explicit Background(Work& work);
    ~Background();
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;

    /// Starts the thread, which a new object and a forked child lack. It does nothing after exit
    /// has begun. Do not hold a lock that before_fork() takes.
    void wake();
    bool is_asleep() const noexcept { return state_ == State::asleep; }

private:
    enum class State { asleep, running, ended };

    static void before_fork();
    static void after_fork_in_parent();
    static void after_fork_in_child();
    static void at_exit();

    void start();
    void end();

    Work& work_;
    std::atomic<State> state_ = State::asleep;
    std::jthread thread_;
};

}  // namespace warpfit::client
