#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <string>

#include "spec/spec.hpp"
#include "support/places.hpp"
#include "worker/worker.hpp"

namespace warpfit::testing {

/// A test whose workers are the built program, on an OpenCL CPU device; it is skipped without one.
/// Its variant cache and device locks are its own.
class WithRealWorkers : public ::testing::Test {
protected:
    void SetUp() override;

    /// Shell commands that each later worker runs before it starts, such as `ulimit`.
    void before_each_worker(const std::string& commands) const;
    /// The process of the latest worker that was not started in the background.
    pid_t latest_worker() const;
    int workers_started() const;

    /// An OpenCL kernel `k(y, x, n)` whose thread `i` runs `body`, in blocks of `bx`: 64, the
    /// default, 128 or 256. The define `V` takes the values of the JSON list `defines`, from 0.
    static Spec kernel(const std::string& body = doubling, const std::string& defines = "[0]");
    static Config config(std::int64_t bx, std::int64_t v = 0) { return {{"bx", bx}, {"V", v}}; }
    static constexpr const char* doubling = "if (i < n) y[i] = 2 * x[i];";

    ScratchFolder folder;
    WorkerCommand command;
    DeviceInfo device;
};

}  // namespace warpfit::testing
