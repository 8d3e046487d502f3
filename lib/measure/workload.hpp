#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/device_array.hpp"

namespace warpfit {

/// A spec's arguments at one size, on a device, with what is needed to restore and check them.
class Workload {
public:
    /// Throws InputError for a fill that cannot be evaluated.
    Workload(Device& device, Backend backend, Checker& checker, const Spec& spec, const Size& size);

    /// Gives the arrays a config's counts and layouts, and returns each of the spec's arguments for
    /// it. They last until the next call. `values` are those of LaunchRules::bind().
    std::vector<KernelArgument> arguments(const Config& config, std::span<const Value> values);
    /// Those that are the kernel's parameters. Sets the ones that are its variables.
    std::vector<KernelArgument> bind(Kernel& kernel, const std::vector<KernelArgument>& all);

    /// Restores in-place data, so that every run does the same work.
    void restore();
    /// Also poisons the outputs, so that a config which skips work cannot pass on leftovers.
    void reset();

    /// Fetches the variables that the kernel may have written. Call it after a run that is checked.
    void collect_variables();

    /// Writes the bytes that an array holds now. `index` is its place among the spec's arguments.
    void save(std::size_t index, const std::filesystem::path& file);

    /// Whether some output is compared, and each that is has its expected values yet.
    bool has_reference() const;
    /// Takes the outputs that have none from the latest run.
    void adopt_outputs();
    /// The compared outputs that prove nothing, since the latest run left them as they were. Arrays
    /// that may also be mere inputs count only if no output changed at all.
    std::vector<std::string> unchanged_outputs();
    /// What is wrong with the latest run, if anything. Mends inputs and guard bands after it.
    std::optional<std::string> mismatch();

private:
    KernelArgument value_argument(std::size_t index, std::span<const Value> values);

    Device& device_;
    Backend backend_;
    Checker& checker_;
    const Spec& spec_;
    std::map<std::size_t, DeviceArray> arrays_;  ///< By their places among the spec's arguments.
    std::vector<std::unique_ptr<Buffer>> constant_values_;
    Kernel* bound_ = nullptr;
    /// Arrays that stand in for variables of the bound kernel which it may write.
    std::vector<const DeviceArray*> written_variables_;
};

}  // namespace warpfit
