#pragma once

#include <warpfit/client.h>

#include <exception>
#include <string_view>

#include "base/error.hpp"

namespace warpfit::client {

/// Nothing is known of a kernel yet, or none of its configs can launch a size.
class NoPlan : public Failure {
public:
    using Failure::Failure;
};

/// Keeps a text as this thread's last message, and returns the copy.
const char* leave_message(std::string_view text) noexcept;

/// Runs the body of a C function, turning an exception into a status and a message.
template <class Body>
warpfit_status guarded(const Body& body) noexcept {
    const auto failed = [](warpfit_status status, const std::exception& error) {
        leave_message(error.what());
        return status;
    };
    try {
        body();
        return WARPFIT_OK;
    } catch (const NoPlan& error) {
        return failed(WARPFIT_NO_PLAN, error);
    } catch (const InputError& error) {
        return failed(WARPFIT_INVALID, error);
    } catch (const std::exception& error) {
        return failed(WARPFIT_FAILED, error);
    }
}

}  // namespace warpfit::client
