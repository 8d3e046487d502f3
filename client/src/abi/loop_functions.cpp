#include <warpfit/loop.h>

#include "abi/boundary.hpp"
#include "launch/target_device.hpp"
#include "loops/loop_keeper.hpp"
#include "loops/loop_table.hpp"

namespace {

using namespace warpfit;
using namespace warpfit::loops;

/// Never destroyed, because other threads may still launch while the process exits.
LoopTable& loop_table() {
    static auto& table = *new LoopTable([](const warpfit_loop& call) {
        static auto& keeper = *new client::LoopKeeper;
        const std::string backend = call.runtime->backend;
        const bool is_key = backend.find('/') != std::string::npos;
        const std::string id = is_key ? backend : backend + ":" + std::to_string(call.device);
        return keeper.open(call, client::find_device(id, nullptr).device_class.key());
    });
    return table;
}

}  // namespace

const char* warpfit_loop_begin(const warpfit_loop* loop, warpfit_loop_launch* launch) {
    const auto status = client::guarded([&] { loop_table().begin(*loop, *launch); });
    return status == WARPFIT_OK ? nullptr : warpfit_last_error();
}

void warpfit_loop_end(const warpfit_loop* loop, const warpfit_loop_launch* launch,
                      int32_t launched) {
    client::guarded([&] { loop_of(*launch).end(*loop, *launch, launched != 0); });
}
