#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "compile/variant_cache.hpp"
#include "worker/worker.hpp"

namespace warpfit {

/// A compiler's answer for one request.
struct Build {
    Compiled compiled;
    std::string compiler_version;
    double compile_ms = 0;  ///< 0 if it came from the cache.
    /// Set if the compiler fails on any source, for no known cause. It may not know the target, but
    /// the failure says nothing about this request.
    std::string compiler_fault;
};

/// Compiles in one worker process, which is started again whenever it is lost. One thread uses it
/// at a time.
///
/// Compilers report a full disk or a lack of memory as they do a wrong source. So a failure counts
/// only if a kernel that is known to be good then compiles, and the source fails a second time.
/// Trouble of the machine that lasts ends in a MachineFault.
class CompileWorker {
public:
    /// `cache` may be null. `device_toolchain` is what binaries depend on besides the target and
    /// the compiler's version.
    explicit CompileWorker(std::stop_token stop = {}, VariantCache* cache = nullptr,
                           std::string device_toolchain = "", WorkerCommand command = {});

    /// What to install, if the compiler that the target names is not there.
    std::optional<std::string> why_missing(const Target& target);

    /// With the compiler that the request's target names. Throws Failure if that is not installed.
    Build build(const CompileRequest& request);

    /// With the run-time compiler, or failing that with the offline one. `chosen` is told which, as
    /// soon as that is known. If both fail, the log has what each said, or what to install.
    Build build_with_either(CompileRequest request,
                            const std::function<void(CompilerKind)>& chosen = {});

private:
    Worker& worker();
    const std::string& version_of(const Target& target);
    Compiled compile_once(const CompileRequest& request);
    Build compile_until_sure(const CompileRequest& request);

    std::stop_token stop_;
    VariantCache* cache_;
    std::string device_toolchain_;
    WorkerCommand command_;
    std::optional<Worker> worker_;
    std::map<std::pair<std::string, CompilerKind>, std::string> versions_;  ///< By architecture.
};

}  // namespace warpfit
