#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "background.hpp"
#include "daemon_link.hpp"
#include "log.hpp"
#include "loops/loop_folder.hpp"
#include "loops/tuned_loop.hpp"

namespace warpfit::client {

/// Starts each loop from what earlier runs and other machines have found, and passes on what it
/// finds. Writing and all of the network are left to a thread of its own.
class LoopKeeper final : private Background::Work {
public:
    /// Reads the environment. Throws InputError.
    LoopKeeper();

    /// The loop must outlive this keeper. Throws InputError and Failure.
    std::unique_ptr<loops::TunedLoop> open(const warpfit_loop& call, const std::string& device_key);

private:
    using Clock = std::chrono::steady_clock;
    using Lock = std::unique_lock<std::mutex>;
    /// Where results are kept, in the order of WARPFIT_LOOPS's words.
    enum class Keeping { shared, local, none };

    struct Question {
        LoopKey key;
        loops::TunedLoop* loop;
    };

    void recall(const LoopKey& key, loops::TunedLoop& loop);
    void note(const LoopRecord& record);

    void run(const std::stop_token& stop) override;
    void wind_up() override;
    void before_fork() override;
    void after_fork(bool in_child) override;

    void fetch(const Question& question, const std::stop_token& stop);
    void pass_on(const LoopRecord& record, const std::stop_token& stop);
    template <class Step>
    void attempt(const LoopKey& key, const Step& step);

    const bool frozen_;
    const bool retuning_;
    const Keeping keeping_;
    const Log log_;
    std::optional<LoopFolder> folder_;
    std::optional<DaemonLink> daemon_;
    Clock::time_point daemon_down_until_;  ///< The background thread's own.

    std::mutex mutex_;  ///< Never held across the disk or the network.
    std::condition_variable changed_;
    // The thread takes an item off only when it is done with it.
    std::deque<Question> questions_;
    std::deque<LoopRecord> to_pass_on_;
    std::map<LoopKey, LoopProgress> unsettled_;  ///< Kept when the process ends.
    /// What is left of the time for which first launches may wait for the daemon.
    Clock::duration patience_ = std::chrono::milliseconds(200);

    Background background_{*this};  ///< Last, so that the thread ends first.
};

}  // namespace warpfit::client
