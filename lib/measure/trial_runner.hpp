#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "backend/device.hpp"
#include "measure/checker.hpp"
#include "measure/trial_steps.hpp"
#include "measure/workload.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// Runs the configs of one spec on one device, with arrays of its own.
class TrialRunner final : public TrialSteps {
public:
    /// `on_running` is told when a user's kernel starts and stops, for whoever holds the deadline.
    TrialRunner(std::unique_ptr<Device> device, DeviceInfo info, Spec spec, const Variant& checker,
                std::function<void(bool)> on_running);

    void prepare(const Problem& problem) override;
    Selection select(const Config& config, const Compiled& compiled) override;
    Verification verify(bool adopt) override;
    Samples sample(int count) override;
    /// The hardware counters of one run.
    std::map<std::string, double> count();
    /// The board's energy for one run, over runs that follow each other for half a second or so.
    double energy_uj();
    /// The board's mean power over such runs, with no data restored between them.
    double power_w();
    /// Writes the bytes of each of these arguments to a file that is named after its index.
    void save_arrays(const std::vector<std::size_t>& indices, const std::filesystem::path& folder);

private:
    struct EnergyReading {
        double energy_uj = 0;
        double runs = 0;
        double time_us = 0;
    };

    EnergyReading read_energy(bool restoring);
    Kernel& load(const Variant& variant);
    std::optional<std::string> plan(const Config& config, const Compiled& compiled,
                                    Selection& selection);
    void flush_cache();
    std::vector<double> finish();
    double run_by_host_clock();

    std::unique_ptr<Device> device_;
    DeviceInfo info_;
    Spec spec_;
    Checker checker_;
    std::function<void(bool)> on_running_;
    std::map<std::string, std::unique_ptr<Kernel>> kernels_;

    Size size_;
    std::optional<Workload> workload_;
    std::unique_ptr<Buffer> cache_flush_;

    std::function<void()> queue_run_;  ///< Of the selected config.
};

}  // namespace warpfit
