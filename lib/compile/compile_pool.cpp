#include "compile/compile_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "compile/compile_request.hpp"
#include "measure/checker.hpp"

namespace warpfit {
namespace {

/// Past this many, finished variants leave memory. The cache on disk still has them.
constexpr std::size_t max_remembered = 2048;
constexpr int max_workers = 64;

/// A batch system's job may use fewer cores than the machine has.
std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? std::clamp(CPU_COUNT(&cores), 1, max_workers)
               : max_workers;
}

std::string suspect_in_crash(const CompileRequest& request) {
    if (request.prebuilt) {
        return request.file + " is damaged, or not for this device: ";
    }
    const std::string& architecture = request.target.architecture;
    return architecture.starts_with("gfx")
               ? "hiprtc crashed, as it does if it is too old to know " + architecture + ": "
               : "";
}

}  // namespace

/// One worker process, started again whenever it is lost.
class CompilePool::Compiler {
public:
    explicit Compiler(CompilePool& pool) : pool_(pool) {}

    Build build(const CompileRequest& request) {
        if (request.prebuilt && request.file.empty()) {
            return {{.log = "the spec lists no prebuilt file for " + to_string(request.defines)}};
        }
        for (int tries = 1;; ++tries) {
            try {
                return find_or_compile(request);
            } catch (const WorkerLost& lost) {
                worker_.reset();
                if (!killed_from_outside(lost) && !version_.empty()) {
                    return {{.log = suspect_in_crash(request) + lost.what()}, version_};
                }
                if (tries == tries_when_killed) {
                    throw;
                }
            }
        }
    }

private:
    Worker& worker() {
        return worker_ ? *worker_
                       : worker_.emplace(pool_.worker_command_, pool_.stop_.get_token(),
                                         /*background=*/true);
    }

    Build find_or_compile(const CompileRequest& request) {
        if (version_.empty()) {
            version_ = worker().compiler_version(request.target);
        }
        const std::string key = VariantCache::key(request, version_ + pool_.device_toolchain_);
        if (auto cached = pool_.cache_.find(key)) {
            return {std::move(*cached), version_};
        }
        const Stopwatch clock;
        Build build{worker().compile(request), version_, clock.seconds() * 1000};
        pool_.cache_.put(key, build.compiled);
        return build;
    }

    CompilePool& pool_;
    std::optional<Worker> worker_;
    std::string version_;
};

CompilePool::CompilePool(const Spec& spec, Target target, std::string device_toolchain,
                         const std::stop_token& stop, WorkerCommand worker_command)
    : spec_(spec),
      target_(std::move(target)),
      device_toolchain_(std::move(device_toolchain)),
      worker_command_(std::move(worker_command)),
      width_(usable_cores()),
      pass_on_stop_(stop, [this] { stop_.request_stop(); }) {}

CompilePool::~CompilePool() {
    queue_.close();
    stop_.request_stop();
}

CompilePool::Future CompilePool::compile(const Config& config,
                                         std::function<void(const Future&)> when_ready) {
    Config defines = spec_.rules.defines_of(config);
    if (const Alternative* alternative = alternative_of(spec_, config)) {
        defines[alternative_name] = std::int64_t{alternative->device_launch};
    }
    std::unique_lock lock(mutex_);
    if (!jobs_.contains(defines)) {
        if (jobs_.size() >= max_remembered + unfinished_) {
            std::erase_if(jobs_, [](const auto& each) { return each.second->state == Job::ready; });
        }
        jobs_.emplace(defines, submit(compile_request(spec_, target_, config)));
    }
    const std::shared_ptr<Job> job = jobs_.at(defines);
    if (when_ready && job->state != Job::ready) {
        job->callbacks.push_back(std::move(when_ready));
    } else if (when_ready) {
        lock.unlock();
        when_ready(job->future);
    }
    return job->future;
}

CompilePool::Future CompilePool::checker() {
    const std::scoped_lock lock(mutex_);
    if (!checker_) {
        checker_ = submit(Checker::compile_request(target_));
    }
    return checker_->future;
}

void CompilePool::drop_waiting() {
    const std::scoped_lock lock(mutex_);
    for (auto& [defines, job] : jobs_) {
        if (job->state == Job::waiting) {
            job->state = Job::dropped;
            --unfinished_;
        }
    }
    std::erase_if(jobs_, [](const auto& each) { return each.second->state == Job::dropped; });
}

std::shared_ptr<CompilePool::Job> CompilePool::submit(CompileRequest request) {
    auto job = std::make_shared<Job>(Job{.request = std::move(request)});
    queue_.push(job);
    if (threads_.size() < std::min(++unfinished_, width_)) {
        threads_.emplace_back(&CompilePool::work, this);
    }
    return job;
}

void CompilePool::work() {
    Compiler compiler(*this);
    while (const auto next = queue_.pop()) {
        Job& job = **next;
        if (!begin(job)) {
            continue;
        }
        try {
            Build build = compiler.build(std::exchange(job.request, {}));
            // A prebuilt file's log tells what is wrong with it, and cannot quote a source.
            if (spec_.private_source && !spec_.sources.at(target_.backend).prebuilt) {
                build.compiled.log = "the compiler's log is withheld, since the source is private";
            }
            job.promise.set_value(std::move(build));
        } catch (const std::exception&) {
            job.promise.set_exception(std::current_exception());
        }
        finish(job);
    }
}

bool CompilePool::begin(Job& job) {
    const std::scoped_lock lock(mutex_);
    if (job.state == Job::waiting) {
        job.state = Job::begun;
    }
    return job.state == Job::begun;
}

void CompilePool::finish(Job& job) {
    std::unique_lock lock(mutex_);
    job.state = Job::ready;
    --unfinished_;
    const auto callbacks = std::exchange(job.callbacks, {});
    lock.unlock();
    for (const auto& callback : callbacks) {
        callback(job.future);
    }
}

}  // namespace warpfit
