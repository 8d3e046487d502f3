#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>
#include <warpfit/client.hpp>

#include <functional>

#include "base/files.hpp"
#include "plans/invented_results.hpp"
#include "support/places.hpp"

namespace warpfit::testing {

/// A home folder of its own, with a store in which blur is tuned at one size, and `warpfit serve`
/// on it once start() is called. Clients find that daemon as they would a user's.
class RunningDaemon : public ::testing::Test {
protected:
    RunningDaemon();
    ~RunningDaemon() override;

    void start();
    void crash();
    /// It goes on accepting connections, and answers none.
    void stall() const;

    /// Makes this the best for ROWS=1 at a size; a config with ROWS=4 is faster still.
    void tune(int bx, const std::string& size = "");
    void delete_blur() const;

    ScratchFolder home;
    Store store{home.path() / "store.db"};
    Spec spec = blur_spec();

private:
    void point_at_closed_port() const;

    /// Bound but not listening, so that a daemon that is down is never someone else's port.
    Descriptor closed_port_;
    pid_t process_ = 0;
    double best_us_ = 1e9;
};

/// A client that looks at the daemon often.
Client eager_client(bool frozen = false);
Kernel open_blur(const Client& client, const std::string& hash = "");
/// The width of the block that is planned for a size; 0 if there is no plan.
unsigned block_for(const Kernel& kernel, std::int64_t nx = 1024);

constexpr std::chrono::seconds long_enough{60};
bool eventually(const std::function<bool()>& condition);

}  // namespace warpfit::testing
