#include "loops/loop_keeper.hpp"

#include <fmt/format.h>

#include <array>

#include "abi/options.hpp"
#include "base/text.hpp"

namespace warpfit::client {
namespace {

using namespace std::chrono_literals;

constexpr auto pause_after_no_answer = 5s;

template <class Keeping>
Keeping keeping_in_environment() {
    static constexpr std::array<std::string_view, 3> words = {"shared", "local", "none"};
    const std::string word = environment_variable("WARPFIT_LOOPS");
    return parse_name<Keeping>("WARPFIT_LOOPS", word.empty() ? words[0] : trim(word), words);
}

/// A body has no source to hash, so an edit shows only where it changes the kernel's resources.
LoopKey key_of(const warpfit_loop& call, const loops::LoopProblem& problem,
               const std::string& device_key) {
    static constexpr std::array kinds = {"cover", "stride", "reduce"};
    return {device_key, call.name,
            fmt::format("{}{}d/r{}/s{}/d{}+{}", kinds.at(call.kind), call.rank,
                        problem.kernel.registers, problem.kernel.static_shared, call.shared_bytes,
                        call.shared_bytes_per_thread),
            to_string(loops::size_class(problem.extents))};
}

std::string sentence(const LoopKey& key, std::string_view text) {
    return fmt::format("loop \"{}\" up to {}: {}", key.name, key.size, text);
}

std::string sentence(const LoopKey& key, std::string_view event, const LoopProgress& progress) {
    return sentence(
        key, fmt::format("{} block {}, {:.2f} times as fast as the occupancy API's after {} trials",
                         event, to_string(progress.best.block), progress.gain, progress.trials));
}

}  // namespace

LoopKeeper::LoopKeeper()
    : frozen_(is_switched_on("WARPFIT_FROZEN")),
      retuning_(!frozen_ && is_switched_on("WARPFIT_RETUNE")),
      keeping_(keeping_in_environment<Keeping>()) {
    if (keeping_ != Keeping::none) {
        folder_.emplace();
    }
    if (keeping_ == Keeping::shared && environment_variable("WARPFIT_BUNDLE").empty()) {
        daemon_.emplace("", "", Rights::write);
    }
}

std::unique_ptr<loops::TunedLoop> LoopKeeper::open(const warpfit_loop& call,
                                                   const std::string& device_key) {
    loops::LoopProblem problem = loops::describe_problem(call);
    const LoopKey key = key_of(call, problem, device_key);
    auto loop = std::make_unique<loops::TunedLoop>(
        std::move(problem), [this, key](const LoopProgress& now) { note({key, now}); });
    if (folder_) {
        background_.wake();
        if (!retuning_) {
            recall(key, *loop);
        }
    }
    if (frozen_) {
        loop->freeze();
    }
    return loop;
}

void LoopKeeper::recall(const LoopKey& key, loops::TunedLoop& loop) {
    if (const auto cached = folder_->find(key); cached && loop.adopt(*cached)) {
        log_.write(sentence(key, "the cache has", *cached));
        if (cached->settled || frozen_) {
            return;
        }
    }
    if (daemon_) {
        Lock lock(mutex_);
        questions_.push_back({key, &loop});
        changed_.notify_all();
        const Clock::time_point deadline = Clock::now() + patience_;
        changed_.wait_until(lock, deadline, [&] { return questions_.empty(); });
        patience_ = deadline - Clock::now();
    }
}

void LoopKeeper::note(const LoopRecord& record) {
    if (record.progress.settled) {
        log_.write(sentence(record.key, "settled on", record.progress));
    }
    if (!folder_) {
        return;
    }
    const Lock lock(mutex_);
    if (record.progress.settled) {
        unsettled_.erase(record.key);
        to_pass_on_.push_back(record);
        changed_.notify_all();
    } else {
        unsettled_[record.key] = record.progress;
    }
}

void LoopKeeper::run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] {
        const Lock lock(mutex_);
        changed_.notify_all();
    });
    Lock lock(mutex_);
    const auto do_first = [&](auto& queue, auto work) {
        const auto item = queue.front();
        lock.unlock();
        (this->*work)(item, stop);
        lock.lock();
        if (!stop.stop_requested()) {
            queue.pop_front();
            changed_.notify_all();
        }
    };
    while (!stop.stop_requested()) {
        if (!questions_.empty()) {
            do_first(questions_, &LoopKeeper::fetch);
        } else if (!to_pass_on_.empty()) {
            do_first(to_pass_on_, &LoopKeeper::pass_on);
        } else {
            changed_.wait(lock);
        }
    }
}

/// Saved results only help later runs, so a failure to read or save them is merely logged.
template <class Step>
void LoopKeeper::attempt(const LoopKey& key, const Step& step) {
    try {
        step();
    } catch (const Unreachable& error) {
        daemon_down_until_ = Clock::now() + pause_after_no_answer;
        log_.write(sentence(key, error.what()));
    } catch (const std::exception& error) {
        log_.write(sentence(key, error.what()));
    }
}

void LoopKeeper::fetch(const Question& question, const std::stop_token& stop) {
    if (Clock::now() < daemon_down_until_) {
        return;
    }
    attempt(question.key, [&] {
        const LoopProgress found = daemon_->loop(question.key, stop);
        if (question.loop->adopt(found)) {
            log_.write(sentence(question.key, "the daemon has", found));
            folder_->keep({question.key, found});
        }
    });
}

void LoopKeeper::pass_on(const LoopRecord& record, const std::stop_token& stop) {
    attempt(record.key, [&] { folder_->keep(record); });
    if (daemon_) {
        attempt(record.key, [&] { daemon_->report(record, stop); });
    }
}

/// Writes the cache itself, since the thread may be waiting for a daemon.
void LoopKeeper::wind_up() {
    Lock lock(mutex_);
    std::vector<LoopRecord> records(to_pass_on_.begin(), to_pass_on_.end());
    for (const auto& [key, progress] : unsettled_) {
        records.push_back({key, progress});
    }
    lock.unlock();
    for (const LoopRecord& record : records) {
        attempt(record.key, [&] { folder_->keep(record); });
    }
    lock.lock();
    changed_.wait_for(lock, closing_wait,
                      [&] { return questions_.empty() && to_pass_on_.empty(); });
}

void LoopKeeper::before_fork() { mutex_.lock(); }

void LoopKeeper::after_fork(bool in_child) {
    if (in_child) {
        questions_.clear();
        to_pass_on_.clear();
        unsettled_.clear();
        std::construct_at(&changed_);  // Its waiters were threads that the child does not have.
    }
    mutex_.unlock();
}

}  // namespace warpfit::client
