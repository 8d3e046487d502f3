#include "compile/compile_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "compile/compile_request.hpp"
#include "compile/name_collisions.hpp"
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

}  // namespace

CompilePool::CompilePool(const Spec& spec, Target target, std::string device_toolchain,
                         const std::stop_token& stop, WorkerCommand worker_command, Editor edit)
    : spec_(spec),
      target_(std::move(target)),
      device_toolchain_(std::move(device_toolchain)),
      worker_command_(std::move(worker_command)),
      edit_(std::move(edit)),
      width_(usable_cores()),
      pass_on_stop_(stop, [this] { stop_.request_stop(); }) {
    if (const auto named = spec.sources.at(target_.backend).compiler) {
        choose(*named);
    }
}

CompilePool::~CompilePool() {
    queue_.close();
    stop_.request_stop();
}

std::shared_ptr<CompilePool::Job> CompilePool::job_for(const Config& config, Role role) {
    Config defines = spec_.rules.defines_of(config);
    if (const Alternative* alternative = alternative_of(spec_, config)) {
        defines[alternative_name] = std::int64_t{alternative->device_launch};
    }
    if (!jobs_.contains(defines)) {
        if (jobs_.size() >= max_remembered + unfinished_) {
            std::erase_if(jobs_, [](const auto& each) {
                return each.second->state == Job::ready && each.second->role == Role::variant;
            });
        }
        CompileRequest request = compile_request(spec_, target_, config);
        if (edit_) {
            edit_(config, request);
        }
        jobs_.emplace(defines, submit(std::move(request), role));
    }
    return jobs_.at(defines);
}

CompilePool::Future CompilePool::compile(const Config& config,
                                         std::function<void(const Future&)> when_ready) {
    std::unique_lock lock(mutex_);
    if (jobs_.empty()) {
        job_for(spec_.default_config, Role::default_variant);
    }
    const std::shared_ptr<Job> job = job_for(config, Role::variant);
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
        checker_ = submit(Checker::compile_request(target_), Role::checker);
    }
    return checker_->future;
}

void CompilePool::drop_waiting() {
    const std::scoped_lock lock(mutex_);
    for (auto& [defines, job] : jobs_) {
        if (job->state == Job::waiting && job->role == Role::variant) {
            job->state = Job::dropped;
            --unfinished_;
        }
    }
    std::erase_if(jobs_, [](const auto& each) { return each.second->state == Job::dropped; });
}

std::shared_ptr<CompilePool::Job> CompilePool::submit(CompileRequest request, Role role) {
    auto job = std::make_shared<Job>(Job{.request = std::move(request), .role = role});
    queue_.push(job);
    if (threads_.size() < std::min(++unfinished_, width_)) {
        threads_.emplace_back(&CompilePool::work, this);
    }
    return job;
}

void CompilePool::choose(CompilerKind kind) {
    std::call_once(chosen_, [&] { choice_.set_value(kind); });
}

Build CompilePool::build(CompileWorker& worker, CompileRequest& request, Role role) {
    const bool known = compiler_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (role == Role::checker) {
        return worker.build_with_either(request);
    }
    if (!known && role == Role::default_variant) {
        return worker.build_with_either(request, [this](CompilerKind kind) { choose(kind); });
    }
    // Most sources suit the run-time compiler, so the cores try it without waiting for the choice.
    if (!known && !worker.why_missing(request.target)) {
        if (Build early = worker.build(request); compiler_.get() == CompilerKind::runtime) {
            return early;
        }
    }
    request.target.compiler = compiler_.get();
    return worker.build(request);
}

void CompilePool::work() {
    CompileWorker worker(stop_.get_token(), &cache_, device_toolchain_, worker_command_);
    while (const auto next = queue_.pop()) {
        Job& job = **next;
        if (!begin(job)) {
            continue;
        }
        try {
            CompileRequest request = std::exchange(job.request, {});
            Build built = build(worker, request, job.role);
            // The default's failure is only shown to the user. Another variant's would be stored.
            if (!built.compiler_fault.empty() && job.role == Role::variant) {
                throw Failure(built.compiler_fault);
            }
            if (!built.compiled.variant && !request.prebuilt) {
                built.compiled.log.insert(0, template_parameter_collisions(request));
            }
            // A prebuilt file's log tells what is wrong with it, and cannot quote a source.
            if (spec_.private_source && !spec_.sources.at(target_.backend).prebuilt) {
                built.compiled.log = "the compiler's log is withheld, since the source is private";
            }
            job.promise.set_value(std::move(built));
        } catch (const std::exception&) {
            job.promise.set_exception(std::current_exception());
        }
        // The other variants wait for a choice, however the default's compilation ended.
        if (job.role == Role::default_variant) {
            choose(CompilerKind::runtime);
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
