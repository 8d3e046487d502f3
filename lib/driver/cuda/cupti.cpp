#include "driver/cuda/cupti.hpp"

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"

#define WARPFIT_CUPTI_CALL(name, ...) check(WARPFIT_SYMBOL(library_, name)(__VA_ARGS__), #name)

namespace warpfit::cuda {
namespace {

/// CUPTI's buffer callbacks take no user data, so their state is the process's.
struct {
    decltype(&cuptiActivityGetNextRecord) next_record;
    CUpti_ActivityKind kind;
    std::size_t buffer_bytes;
    Cupti::KernelHandler handler;
} recording;

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
    *buffer = static_cast<std::uint8_t*>(std::calloc(1, recording.buffer_bytes));
    *size = *buffer != nullptr ? recording.buffer_bytes : 0;
    *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                          std::size_t filled) {
    CUpti_Activity* record = nullptr;
    while (recording.next_record(buffer, filled, &record) == CUPTI_SUCCESS) {
        if (record->kind == recording.kind) {
            recording.handler(*reinterpret_cast<const Cupti::KernelRecord*>(record));
        }
    }
    std::free(buffer);
}

}  // namespace

const Cupti& Cupti::load(SharedLibrary (*open)()) {
    static const Cupti only([&] {
        const auto present = SharedLibrary::already_loaded({"libcupti.so.13", "libcupti.so.12"});
        return present ? *present : open();
    }());
    return only;
}

void Cupti::check(CUptiResult result, const char* call) const {
    if (result != CUPTI_SUCCESS) {
        const char* text = "unknown error";
        WARPFIT_SYMBOL(library_, cuptiGetResultString)(result, &text);
        throw Failure(std::string(call) + ": " + text);
    }
}

CUpti_SubscriberHandle Cupti::subscribe(CUpti_CallbackFunc callback) const {
    CUpti_SubscriberHandle subscriber = nullptr;
    WARPFIT_CUPTI_CALL(cuptiSubscribe, &subscriber, callback, nullptr);
    return subscriber;
}

void Cupti::enable_callback(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                            CUpti_CallbackId id) const {
    WARPFIT_CUPTI_CALL(cuptiEnableCallback, 1, subscriber, domain, id);
}

void Cupti::record_kernels(CUpti_ActivityKind kind, std::size_t buffer_bytes,
                           KernelHandler handler) const {
    recording = {WARPFIT_SYMBOL(library_, cuptiActivityGetNextRecord), kind, buffer_bytes, handler};
    WARPFIT_CUPTI_CALL(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
    WARPFIT_CUPTI_CALL(cuptiActivityEnable, kind);
}

void Cupti::flush_records(bool forced) const {
    WARPFIT_CUPTI_CALL(cuptiActivityFlushAll, forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

}  // namespace warpfit::cuda
