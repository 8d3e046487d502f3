#include "compile/compile_worker.hpp"

#include <fmt/format.h>

#include <random>

#include "base/stopwatch.hpp"
#include "worker/machine_faults.hpp"

namespace warpfit {
namespace {

/// A kernel that every compiler accepts, and that no driver's cache can hold yet.
CompileRequest known_good_kernel(const Target& target) {
    const bool opencl = target.backend == Backend::opencl;
    const std::string source = fmt::format("{} void known_good({}unsigned* y) {{ *y = {}u; }}\n",
                                           opencl ? "__kernel" : "__global__",
                                           opencl ? "__global " : "", std::random_device()());
    return {.target = target,
            .file = "known_good.cu",
            .files = {{"known_good.cu", source}},
            .entry = "known_good"};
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

CompileWorker::CompileWorker(std::stop_token stop, VariantCache* cache,
                             std::string device_toolchain, WorkerCommand command)
    : stop_(std::move(stop)),
      cache_(cache),
      device_toolchain_(std::move(device_toolchain)),
      command_(std::move(command)) {}

Worker& CompileWorker::worker() {
    return worker_ ? *worker_ : worker_.emplace(command_, stop_, /*background=*/true);
}

const std::string& CompileWorker::version_of(const Target& target) {
    std::string& version = versions_[{target.architecture, target.compiler}];
    for (Retries retries(stop_); version.empty();) {
        try {
            return version = worker().compiler_version(target);
        } catch (const Failure& failure) {
            if (dynamic_cast<const WorkerLost*>(&failure) == nullptr && !machine_cause(failure)) {
                throw;
            }
            worker_.reset();
            retries.after(failure);
        }
    }
    return version;
}

Compiled CompileWorker::compile_once(const CompileRequest& request) {
    try {
        Compiled compiled = worker().compile(request);
        if (!compiled.variant) {
            worker().check_host();
        }
        return compiled;
    } catch (const WorkerLost& lost) {
        worker_.reset();
        if (const auto cause = machine_cause(lost)) {
            throw MachineFault(*cause);
        }
        return {.log = suspect_in_crash(request) + lost.what()};
    }
}

Build CompileWorker::compile_until_sure(const CompileRequest& request) {
    Retries retries(stop_);
    for (bool again = false;; again = true) {
        try {
            if (again) {
                worker().check_host();  // Much quicker than compiling to learn the same.
            }
            const Stopwatch clock;
            Build build{.compiled = compile_once(request)};
            build.compile_ms = clock.seconds() * 1000;
            if (build.compiled.variant) {
                return build;
            }
            const Compiled control = compile_once(known_good_kernel(request.target));
            if (control.variant) {
                build.compiled = compile_once(request);
                return build;
            }
            build.compiler_fault =
                "the compiler fails even on a kernel that is known to be good: " + control.log;
            if (retries.on_last_try()) {
                return build;
            }
            throw Failure(build.compiler_fault);
        } catch (const Failure& failure) {
            worker_.reset();
            retries.after(failure);
        }
    }
}

Build CompileWorker::build(const CompileRequest& request) {
    if (request.prebuilt && request.file.empty()) {
        return {{.log = "the spec lists no prebuilt file for " + to_string(request.defines)}};
    }
    const std::string& version = version_of(request.target);
    const std::string key = VariantCache::key(request, version + device_toolchain_);
    if (auto cached = cache_ != nullptr ? cache_->find(key) : std::nullopt) {
        return {std::move(*cached), version};
    }
    Build build = compile_until_sure(request);
    build.compiler_version = version;
    if (cache_ != nullptr) {
        cache_->put(key, build.compiled);
    }
    return build;
}

std::optional<std::string> CompileWorker::why_missing(const Target& target) {
    try {
        version_of(target);
    } catch (const MachineFault&) {
        throw;
    } catch (const Failure& failure) {
        return failure.what();
    }
    return std::nullopt;
}

Build CompileWorker::build_with_either(CompileRequest request,
                                       const std::function<void(CompilerKind)>& chosen) {
    const auto choose = [&](CompilerKind kind) {
        if (chosen) {
            chosen(kind);
        }
    };
    request.target.compiler = CompilerKind::runtime;
    if (request.prebuilt || request.target.backend == Backend::opencl) {
        choose(CompilerKind::runtime);
        return build(request);
    }
    const auto no_runtime = why_missing(request.target);
    Build first = no_runtime ? Build{{.log = *no_runtime}} : build(request);
    if (first.compiled.variant) {
        choose(CompilerKind::runtime);
        return first;
    }
    request.target.compiler = CompilerKind::offline;
    if (const auto no_offline = why_missing(request.target)) {
        if (no_runtime) {
            throw Failure(fmt::format("{}; and {}", *no_runtime, *no_offline));
        }
        choose(CompilerKind::runtime);
        first.compiled.log +=
            fmt::format("\n{} takes no host code and few standard headers. For those, {}",
                        first.compiler_version, *no_offline);
        return first;
    }
    choose(CompilerKind::offline);
    Build second = build(request);
    if (!second.compiled.variant && !no_runtime) {
        second.compiled.log +=
            fmt::format("\n\nThat is from {}. {} was tried first, and said:\n{}",
                        second.compiler_version, first.compiler_version, first.compiled.log);
    }
    return second;
}

}  // namespace warpfit
