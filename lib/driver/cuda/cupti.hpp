#pragma once

#include <cupti.h>

#include <cstddef>

#include "base/shared_library.hpp"

namespace warpfit::cuda {

/// NVIDIA's profiling library, loaded at run time. A call that fails throws a Failure that names
/// it.
class Cupti {
public:
    /// Later versions of the record keep the fields that we read where CUDA 12.0 has them.
    using KernelRecord = CUpti_ActivityKernel9;
    using KernelHandler = void (*)(const KernelRecord&) noexcept;

    /// The process's one CUPTI. Two copies would both hook the driver, so `open` is called only if
    /// the process has none yet.
    static const Cupti& load(SharedLibrary (*open)());

    /// For the functions that have no member here; see WARPFIT_SYMBOL.
    const SharedLibrary& library() const { return library_; }
    void check(CUptiResult result, const char* call) const;

    /// CUPTI takes one subscriber, so this fails under a profiler.
    CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback) const;
    void enable_callback(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                         CUpti_CallbackId id) const;

    /// Starts to record kernels, once in a process. `kind` is the serial or the concurrent kind.
    /// Records reach `handler`, on any thread, when a buffer of `buffer_bytes` is full or flushed.
    void record_kernels(CUpti_ActivityKind kind, std::size_t buffer_bytes,
                        KernelHandler handler) const;
    /// Delivers the finished records, and if `forced` the unfinished ones too. It does not wait
    /// for kernels.
    void flush_records(bool forced) const;

private:
    explicit Cupti(SharedLibrary library) : library_(library) {}

    SharedLibrary library_;
};

}  // namespace warpfit::cuda
