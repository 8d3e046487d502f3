#include <cstring>
#include <mutex>
#include <set>
#include <vector>

#include "stand_in.hpp"

namespace {

struct Profiler {
    CUpti_CallbackFunc subscriber = nullptr;
    std::set<CUpti_CallbackId> enabled;
    CUpti_BuffersCallbackRequestFunc lend = nullptr;
    CUpti_BuffersCallbackCompleteFunc take = nullptr;
    std::mutex mutex;
    std::vector<CUpti_ActivityKernel9> records;
};

Profiler& profiler() {
    static auto* const only = new Profiler;
    return *only;
}

}  // namespace

CUresult stand_in::traced(CUpti_CallbackId id, const void* arguments, const char* symbol,
                          const std::function<CUresult()>& call) {
    CUresult result = CUDA_SUCCESS;
    const auto notify = [&](CUpti_ApiCallbackSite site) {
        const CUpti_CallbackData data{.callbackSite = site,
                                      .functionParams = arguments,
                                      .functionReturnValue = &result,
                                      .symbolName = symbol};
        if (profiler().enabled.contains(id)) {
            profiler().subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
        }
    };
    notify(CUPTI_API_ENTER);
    result = call();
    notify(CUPTI_API_EXIT);
    return result;
}

void stand_in::record_kernel(const Function& function, const cuLaunchKernel_params& launch,
                             double time_us) {
    const std::scoped_lock lock(profiler().mutex);
    CUpti_ActivityKernel9& record = profiler().records.emplace_back();
    record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    record.name = function.symbol.c_str();
    record.end = static_cast<std::uint64_t>(1000 * time_us);
    record.gridX = static_cast<int>(launch.gridDimX);
    record.blockX = static_cast<int>(launch.blockDimX);
    record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
    record.registersPerThread = 16;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
    profiler().subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId id) {
    profiler().enabled.insert(id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t id, const char** name) {
    *name = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? "cuLaunchKernel" : "another call";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take) {
    profiler().lend = lend;
    profiler().take = take;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) { return CUPTI_SUCCESS; }

/// Each buffer holds one record.
CUptiResult cuptiActivityFlushAll(std::uint32_t) {
    const std::scoped_lock lock(profiler().mutex);
    for (const CUpti_ActivityKernel9& record : profiler().records) {
        std::uint8_t* buffer = nullptr;
        std::size_t bytes = 0;
        std::size_t most_records = 0;
        profiler().lend(&buffer, &bytes, &most_records);
        std::memcpy(buffer, &record, sizeof record);
        profiler().take(nullptr, 0, buffer, bytes, sizeof record);
    }
    profiler().records.clear();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t, CUpti_Activity** record) {
    const bool is_first = *record == nullptr;
    *record = reinterpret_cast<CUpti_Activity*>(buffer);
    return is_first ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
