#include "abi/boundary.hpp"

#include <array>

#include "base/version.hpp"

namespace warpfit::client {
namespace {

// Not a string, so that it is still there when a static object's destructor calls us.
thread_local std::array<char, 1024> last_message;

}  // namespace

const char* leave_message(std::string_view text) noexcept {
    last_message[text.copy(last_message.data(), last_message.size() - 1)] = '\0';
    return last_message.data();
}

}  // namespace warpfit::client

const char* warpfit_last_error(void) { return warpfit::client::last_message.data(); }

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a literal.
const char* warpfit_version(void) { return warpfit::version().data(); }
