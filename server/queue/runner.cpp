#include "queue/runner.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "base/text.hpp"
#include "protocol/sweep_json.hpp"
#include "report/last_version.hpp"
#include "store/versions.hpp"
#include "sweep/stored_sweep.hpp"

namespace warpfit {

Runner::Runner(const std::filesystem::path& store_file, std::string device_key)
    : store_(store_file),
      device_key_(std::move(device_key)),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Runner::wake(SweepOrigin origin) {
    const std::scoped_lock lock(mutex_);
    if (origin == SweepOrigin::user && running_ && running_->origin != SweepOrigin::user) {
        interruption_.request_stop();
    }
    has_news_ = true;
    woken_.notify_one();
}

void Runner::interrupt(std::int64_t id) {
    const std::scoped_lock lock(mutex_);
    if (running_ && running_->id == id) {
        interruption_.request_stop();
    }
}

std::optional<SweepProgress> Runner::progress(std::int64_t id) const {
    const std::scoped_lock lock(mutex_);
    return running_ && running_->id == id ? progress_ : std::nullopt;
}

void Runner::work(const std::stop_token& stop) {
    // Sweeps run at a lower priority than the threads that answer clients. On Linux this call
    // affects only the calling thread, and the workers that it starts.
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
    std::optional<QueuedSweep> sweep;
    while (!stop.stop_requested()) {
        try {
            // A sweep that could not write to the store, as on a full disk, is taken up again.
            sweep = sweep ? sweep : start_next();
            if (sweep) {
                const bool had_device = run(*sweep, stop);
                sweep.reset();
                if (had_device) {
                    continue;
                }
            }
        } catch (const std::exception& error) {
            spdlog::error("the queue of {} waits: {}", device_key_, printable(error.what()));
        }
        std::unique_lock lock(mutex_);
        woken_.wait_for(lock, stop, std::chrono::seconds(5),
                        [this] { return std::exchange(has_news_, false); });
    }
}

std::optional<QueuedSweep> Runner::start_next() {
    const std::optional<QueuedSweep> next = start_next_sweep(store_, device_key_);
    const std::scoped_lock lock(mutex_);
    interruption_ = {};
    progress_.reset();
    return running_ = next;
}

SweepResult Runner::sweep_now(const QueuedSweep& sweep, const std::stop_token& stop) {
    std::optional<SpecFiles> upload = upload_of(store_, sweep.id);
    const Spec spec = upload ? parse_spec(std::move(*upload), Trust::uploaded)
                             : spec_of_version(store_, sweep.kernel, sweep.hash);
    SweepRequest request = sweep.request;
    request.device = request.device.empty() ? device_key_ : request.device;
    const std::stop_callback on_stop(stop, [this] { interruption_.request_stop(); });
    // It may have been cancelled before interrupt() could know of it.
    if (find_sweep(store_, sweep.id).state == SweepState::cancelling) {
        interruption_.request_stop();
    }
    std::optional<std::int64_t> resumed;
    bool got_further = false;
    const auto keep = [&](const SweepProgress& now) {
        resumed = resumed || now.phase == SweepPhase::waiting ? resumed : now.tried;
        if (now.tried > resumed.value_or(now.tried) && !std::exchange(got_further, true)) {
            note_progress(store_, sweep.id);
        }
        const std::scoped_lock lock(mutex_);
        progress_ = now;
    };
    return run_stored_sweep(store_, spec, request, keep, interruption_.get_token(),
                            SweepOrder{sweep.asked_at_us, sweep.draft, sweep.label});
}

bool Runner::device_is_here() const {
    return std::ranges::any_of(list_devices(), [&](const DeviceInfo& device) {
        return device.device_class.key() == device_key_;
    });
}

bool Runner::run(QueuedSweep sweep, const std::stop_token& stop) {
    spdlog::info("sweep {} of {} starts on {}{}{}{}", sweep.id, sweep.kernel, device_key_,
                 sweep.draft ? ", as a draft" : "", sweep.label == Label{} ? "" : ", for ",
                 to_string(sweep.label));
    std::optional<std::string> document;
    try {
        const SweepResult result = sweep_now(sweep, stop);
        if (result.stopped && find_sweep(store_, sweep.id).state != SweepState::cancelling) {
            spdlog::info("sweep {} goes back to the queue", sweep.id);
            requeue_sweep(store_, sweep.id);
            return true;
        }
        sweep.error = result.error;
        sweep.state = result.stopped         ? SweepState::cancelled
                      : result.error.empty() ? SweepState::done
                                             : SweepState::failed;
        if (!result.results.empty()) {
            Json json = result;
            add_last_versions(json, last_versions_of(store_, result));
            document = dump_json(json);
        }
    } catch (const StoreFull&) {
        throw;
    } catch (const StoreBusy&) {
        throw;
    } catch (const std::exception& error) {
        sweep.state = SweepState::failed;
        sweep.error = error.what();
        sweep.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    }
    if (sweep.state == SweepState::failed && !device_is_here()) {
        spdlog::warn("sweep {} waits for {}, which is not here", sweep.id, device_key_);
        requeue_sweep(store_, sweep.id);
        return false;
    }
    finish_sweep(store_, sweep, document);
    spdlog::info("sweep {}: {}{}{}", sweep.id, to_string(sweep.state),
                 sweep.error.empty() ? "" : ": ",
                 printable(sweep.error.substr(0, sweep.error.find('\n'))));
    return true;
}

}  // namespace warpfit
