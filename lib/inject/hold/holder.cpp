// Stops the program at the launch that `warpfit optimize` asks for, and answers a worker's calls
// there. Each process of the program connects, and the first to reach the launch is the one held.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "hold/held_launch.hpp"
#include "replay/call_gate.hpp"

namespace warpfit::inject {
namespace {

struct Holder {
    /// The worker ends the program if it waits too long, so the gate never gives up by itself.
    CallGate gate{std::chrono::hours(1000)};
    std::mutex held;  ///< Only one thread is held at a time.
    int socket = -1;
    std::string symbol;
    wire::Shape shape;
};

Holder& holder() {
    static auto* const only = new Holder;
    return *only;
}

/// How deep this thread is in watched calls. Our own, inside a launch's callback, count too.
thread_local int call_depth = 0;

/// A program whose launch has been run over and over must not go on with what that left.
[[noreturn]] void end_program() { _exit(1); }

/// Sends what `step` returns, or its error.
template <class Step>
void reply_with(const Step& step) {
    std::string bytes;
    try {
        bytes = wire::Message::of(std::string()).bytes() + step().bytes();
    } catch (const std::bad_alloc&) {
        bytes = wire::Message::of(std::string("the host has too little memory to save it")).bytes();
    } catch (const std::exception& error) {
        bytes = wire::Message::of(std::string(error.what())).bytes();
    }
    if (!wire::send(holder().socket, wire::Message(std::move(bytes)))) {
        end_program();
    }
}

void serve(const LaunchCall& launch) {
    std::optional<HeldLaunch> held;
    reply_with(
        [&] { return wire::Message::of(held.emplace(launch, holder().symbol).parameters()); });
    while (auto request = wire::receive(holder().socket)) {
        const auto call = request->take<wire::Call>();
        if (call == wire::Call::go_on) {
            return;
        }
        reply_with([&] { return held.value().answer(call, *request); });
    }
    end_program();
}

void on_call_entered(CUpti_CallbackId id, const CUpti_CallbackData& data) {
    Holder& state = holder();
    state.gate.enter();
    const std::optional<LaunchCall> launch = launch_call(id, data.functionParams);
    if (launch && data.symbolName != nullptr && data.symbolName == state.symbol &&
        shape_of(launch->config) == state.shape && !goes_into_graph(*launch)) {
        if (const std::unique_lock first(state.held, std::try_to_lock); first) {
            state.gate.close();
            serve(*launch);
            state.gate.open();
        }
    }
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain, CUpti_CallbackId id, const void* details) {
    const auto& data = *static_cast<const CUpti_CallbackData*>(details);
    try {
        if (data.callbackSite == CUPTI_API_ENTER) {
            if (call_depth++ == 0) {
                on_call_entered(id, data);
            }
        } else if (std::exchange(call_depth, std::max(call_depth - 1, 0)) == 1) {
            holder().gate.leave();
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
        end_program();
    }
}

}  // namespace

void start_holding() {
    Holder& state = holder();
    const int folder = open(setting("WARPFIT_RECORDS").c_str(), O_PATH | O_CLOEXEC);
    const sockaddr_un address = wire::socket_in(folder);
    state.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int result =
        connect(state.socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
    close(folder);
    auto wanted = result == 0 ? wire::receive(state.socket) : std::nullopt;
    if (!wanted) {
        return;  // Another process is being held already.
    }
    state.symbol = wanted->take<std::string>();
    state.shape = wanted->take<wire::Shape>();
    auto* const subscriber = cupti().subscribe(on_call);
    for (const CUpti_CallbackId id : calls_that_change_memory()) {
        cupti().enable_callback(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

}  // namespace warpfit::inject
