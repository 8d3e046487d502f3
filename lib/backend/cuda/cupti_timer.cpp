#include "backend_cuda/cupti_timer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "backend_cuda/toolkit.hpp"

namespace warpfit {
namespace {

/// The start and end of each kernel that CUPTI has reported since the last collect().
struct {
    std::mutex mutex;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> spans_ns;
} reported;

void add_span(const cuda::Cupti::KernelRecord& kernel) noexcept {
    const std::scoped_lock lock(reported.mutex);
    reported.spans_ns.emplace_back(kernel.start, kernel.end);
}

class CuptiTimer final : public LaunchTimer {
public:
    void before_launch(gpu::Stream) override {}
    void after_launch(gpu::Stream) override { ++launches_; }

    std::vector<double> collect() override {
        toolkit_cupti().flush_records(true);
        const std::scoped_lock lock(reported.mutex);
        auto spans = std::exchange(reported.spans_ns, {});
        // Now and then a record comes without its times.
        std::erase_if(spans, [](const auto& span) { return span.second <= span.first; });
        if (const std::size_t expected = std::exchange(launches_, 0); spans.size() > expected) {
            throw Failure(fmt::format("CUPTI timed {} kernels for {} launches; try --timer events",
                                      spans.size(), expected));
        }
        std::ranges::sort(spans);
        std::vector<double> times;
        times.reserve(spans.size());
        for (const auto& [start, end] : spans) {
            times.push_back(static_cast<double>(end - start) / 1000);
        }
        return times;
    }

private:
    std::size_t launches_ = 0;
};

}  // namespace

const cuda::Cupti& toolkit_cupti() {
    return cuda::Cupti::load([] { return open_toolkit_library("libcupti.so"); });
}

std::unique_ptr<LaunchTimer> make_cupti_timer() {
    const cuda::Cupti& cupti = toolkit_cupti();
    // Subscribing fails if a profiler is there, before we could disturb its buffers.
    cupti.subscribe([](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {});
    // The concurrent kind instruments each block, which slows some block sizes and not others.
    cupti.record_kernels(CUPTI_ACTIVITY_KIND_KERNEL, std::size_t{64} << 10, add_span);
    return std::make_unique<CuptiTimer>();
}

}  // namespace warpfit
