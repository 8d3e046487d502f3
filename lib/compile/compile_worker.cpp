#include "compile/compile_worker.hpp"

#include <fmt/format.h>

#include "base/stopwatch.hpp"

namespace warpfit {
namespace {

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
    if (version.empty()) {
        version = worker().compiler_version(target);
    }
    return version;
}

Build CompileWorker::find_or_compile(const CompileRequest& request) {
    const std::string& version = version_of(request.target);
    const std::string key = VariantCache::key(request, version + device_toolchain_);
    if (auto cached = cache_ != nullptr ? cache_->find(key) : std::nullopt) {
        return {std::move(*cached), version};
    }
    const Stopwatch clock;
    Build build{worker().compile(request), version, clock.seconds() * 1000};
    if (cache_ != nullptr) {
        cache_->put(key, build.compiled);
    }
    return build;
}

Build CompileWorker::build(const CompileRequest& request) {
    if (request.prebuilt && request.file.empty()) {
        return {{.log = "the spec lists no prebuilt file for " + to_string(request.defines)}};
    }
    for (int tries = 1;; ++tries) {
        try {
            return find_or_compile(request);
        } catch (const WorkerLost& lost) {
            worker_.reset();
            const std::string& version =
                versions_[{request.target.architecture, request.target.compiler}];
            if (!killed_from_outside(lost) && !version.empty()) {
                return {{.log = suspect_in_crash(request) + lost.what()}, version};
            }
            if (tries == tries_when_killed) {
                throw;
            }
        }
    }
}

std::optional<std::string> CompileWorker::why_missing(const Target& target) {
    try {
        version_of(target);
    } catch (const WorkerLost&) {
        worker_.reset();  // That tells nothing of the compiler, and build() asks again.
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
