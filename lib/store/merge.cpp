#include "store/merge.hpp"

#include <fmt/format.h>

#include <array>
#include <ranges>

#include "base/text.hpp"
#include "store/merge/parts.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 3> merged_current_names = {"ours", "theirs", "newer"};

class WholeMerge {
public:
    explicit WholeMerge(const merging::Merge& merge) : merge_(merge), staging_(merge.into) {}

    Merged run() && {
        for (const KernelEntry& kernel : merge_.from.kernels()) {
            stage(kernel.name);
        }
        staging_.publish([this] {
            add_kernels();
            add_series();
            if (merge_.options.with_verdicts) {
                add_the_rest();
            }
        });
        return std::move(merged_);
    }

private:
    void stage(const std::string& name) {
        for (const KernelVersion& version :
             kernels_.emplace_back(merging::read_kernel(merge_, name)).versions) {
            // Two names may share a version, and so its series.
            if (was_served_.emplace(version.hash, has_been_served(merge_.into, version.hash))
                    .second) {
                // The earliest first, so that their verdicts keep their order.
                const std::vector<Series> all = merge_.from.series_of(version.hash);
                for (const Series& series : std::views::reverse(all)) {
                    series_.push_back(merging::stage_series(merge_, staging_, series));
                }
            }
        }
    }

    void add_kernels() {
        for (const merging::IncomingKernel& kernel : kernels_) {
            const std::vector<std::string> before = merge_.into.kernel_versions(kernel.name);
            const std::string& hash = kernel.versions.front().hash;
            if (!merging::add_versions(merge_, kernel)) {
                merged_.not_current.push_back(fmt::format("{}@{:.8}", kernel.name, hash));
            } else if (!before.empty() && before.front() != hash &&
                       merge_.into.kernel_entry(kernel.name).hash == hash) {
                merged_.promoted.push_back(fmt::format("{}@{:.8}", kernel.name, hash));
            }
        }
        for (const DeviceInfo& device : merge_.from.devices()) {
            if (!merge_.into.device(device.device_class.key())) {
                merge_.into.put_device(device);
            }
        }
    }

    void add_series() {
        for (const merging::IncomingSeries& incoming : series_) {
            const Staging::Target& target = staging_.target(incoming.target);
            merged_.trials += target.added;
            if (merge_.options.with_verdicts) {
                merged_.verdicts += merging::add_verdicts(merge_, incoming, target);
            }
        }
    }

    void add_the_rest() {
        for (const merging::IncomingKernel& kernel : kernels_) {
            for (const KernelVersion& version : kernel.versions) {
                merging::add_variants(merge_, version.hash);
                merging::add_substitutes(merge_, version.hash);
                merging::add_pins(merge_, kernel.name, version.hash, was_served_.at(version.hash));
            }
        }
        merging::add_loops(merge_);
        merging::add_profiles(merge_);
    }

    merging::Merge merge_;
    Staging staging_;
    std::vector<merging::IncomingKernel> kernels_;
    std::vector<merging::IncomingSeries> series_;
    std::map<std::string, bool> was_served_;  ///< Here, before the merge; by the version's hash.
    Merged merged_;
};

}  // namespace

std::string_view to_string(MergedCurrent current) {
    return merged_current_names.at(static_cast<std::size_t>(current));
}

MergedCurrent parse_merged_current(std::string_view name) {
    return parse_name<MergedCurrent>("current", name, merged_current_names);
}

Merged merge_store(Store& into, Store& from, const MergeOptions& options) {
    const Transaction one_moment(from, Transaction::read);
    return WholeMerge({into, from, options}).run();
}

}  // namespace warpfit
