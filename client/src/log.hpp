#pragma once

#include <string_view>

#include "base/files.hpp"

namespace warpfit::client {

/// Where WARPFIT_LOG sends explanations: `1` is standard error, and any other word but `0` is a
/// file to append to.
class Log {
public:
    Log();

    explicit operator bool() const noexcept { return static_cast<bool>(file_); }
    void write(std::string_view sentence) const;
    /// For a mistake in the application that would otherwise go unseen: standard error, if there is
    /// no log.
    void warn(std::string_view sentence) const;

private:
    Descriptor file_;
};

}  // namespace warpfit::client
