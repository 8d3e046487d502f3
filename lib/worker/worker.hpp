#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "backend/device.hpp"
#include "base/error.hpp"
#include "measure/trial_steps.hpp"
#include "spec/spec.hpp"
#include "worker/worker_command.hpp"

namespace warpfit {

class Child;

/// The worker process is gone, and the Worker of no more use.
class WorkerLost : public Failure {
public:
    /// `killed`: another process ended or stopped it, so the work it was doing is not to blame.
    enum class Cause { crashed, timed_out, killed };

    WorkerLost(Cause cause, const std::string& what) : Failure(what), cause_(cause) {}
    Cause cause() const { return cause_; }

private:
    Cause cause_;
};

inline bool killed_from_outside(const Failure& failure) {
    const auto* lost = dynamic_cast<const WorkerLost*>(&failure);
    return lost != nullptr && lost->cause() == WorkerLost::Cause::killed;
}

/// A stop was requested.
class Stopped : public std::exception {
public:
    const char* what() const noexcept override { return "stopped"; }
};

struct DeviceList {
    std::vector<DeviceInfo> devices;
    std::string problem;  ///< Why there are none.
};

/// What a driver says of a kernel and a launch.
struct Inspection {
    KernelResources resources;
    int blocks_per_sm = 0;  ///< The vendor's occupancy API; 0 if the driver refuses the launch.
    int suggested_block = 0;
};

/// A child process that holds the vendors' libraries and users' code, since both can crash or hang
/// whoever runs them. One thread uses it at a time. Any call may throw WorkerLost or Stopped.
class Worker {
public:
    /// `background` lowers its priority, so that compiling does not hold up timing.
    explicit Worker(WorkerCommand command = {}, const std::stop_token& stop = {},
                    bool background = false);
    Worker(Worker&&) noexcept;
    Worker& operator=(Worker&&) noexcept;
    ~Worker();

    const WorkerCommand& command() const { return command_; }

    DeviceList devices(Backend backend);
    /// The file of a library of CUDA's toolkit, such as `libcupti.so`. Throws Failure.
    std::string find_toolkit_library(const std::string& name);
    bool is_busy(const DeviceInfo& device);
    /// Throws a MachineFault if the worker is short of memory or disk space.
    void check_host();

    /// Both throw a Failure if there is no compiler for the target.
    std::string compiler_version(const Target& target);
    Compiled compile(const CompileRequest& request);

    /// The reply to the body of a `POST /v1/occupancy`. Throws InputError.
    std::string answer_occupancy_request(std::string body);
    /// What the daemon keeps of the body of a `POST /v1/occupancy/files`. Throws InputError.
    std::string list_uploaded_kernels(std::string body);

    /// Chooses the one device that the calls below use, without touching it yet.
    Platform::TimerChoice choose_device(const DeviceInfo& device, std::optional<Timer> timer = {});
    /// Starts the device, which the calls below would otherwise do.
    void open_device();
    /// Loads a variant, which needs only `binary` and `symbol`, and launches nothing.
    Inspection inspect(const Variant& variant, const Launch& launch);

    /// The steps of a TrialRunner. A user's kernel may run for `timeout_s`.
    void open_trial_runner(const SpecFiles& spec, const Variant& checker);
    void prepare(const Problem& problem);
    Selection select(const Config& config, const Compiled& compiled);
    Verification verify(bool adopt, double timeout_s);
    Samples sample(int count, double timeout_s);
    std::map<std::string, double> count();
    double energy_uj();
    double power_w();
    void save_arrays(const std::vector<std::size_t>& indices, const std::filesystem::path& folder);

private:
    WorkerCommand command_;
    std::unique_ptr<Child> child_;
};

}  // namespace warpfit
