#include "store/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "store/records.hpp"
#include "store/staging.hpp"

namespace warpfit {
namespace {

/// A kernel's current version in the other store. It has no spec if its results were imported.
struct IncomingKernel {
    KernelEntry entry;
    std::optional<Spec> spec;
};

struct IncomingSeries {
    Series series;  ///< In the other store.
    /// The trials that a plan may serve, which a verdict brings along.
    std::vector<Trial> servable;
};

bool is_known(Store& store, const KernelEntry& kernel) {
    return std::ranges::count(store.kernel_versions(kernel.name), kernel.hash) > 0;
}

Spec checked_spec(Store& from, const KernelEntry& kernel, Trust trust) {
    SpecFiles files = from.kernel_files(kernel.name, kernel.hash).value();
    if (trust == Trust::uploaded && !files.linked.empty()) {
        throw InputError(fmt::format(
            "{}: its data file {} is on another machine's disk; register this version of the "
            "kernel on the daemon's machine first",
            kernel.name, files.linked.begin()->first));
    }
    Spec spec = parse_spec(std::move(files), trust);
    if (spec.name != kernel.name || spec.hash != kernel.hash) {
        throw InputError(
            fmt::format("{:.200}: its spec is not the one that its results name", kernel.name));
    }
    return spec;
}

bool has_verdict_of(Store& into, std::int64_t series, const PastVerdict& verdict) {
    return std::ranges::any_of(into.verdict_history(series), [&](const PastVerdict& known) {
        return known.verdict == verdict.verdict && known.winner_us == verdict.winner_us;
    });
}

/// Returns whether the verdict was new.
bool merge_verdict(Store& into, std::int64_t id, Store& from, const IncomingSeries& incoming) {
    const Series& series = incoming.series;
    if (!series.verdict || has_verdict_of(into, id, from.verdict_history(series.id).at(0))) {
        return false;
    }
    for (const Trial& trial : incoming.servable) {
        if (const auto variant = from.variant(trial.binary_hash)) {
            into.put_variant(series.key.kernel_hash, *variant);
        }
    }
    // A verdict records these two times, and their trials may still be in a hidden series.
    for (const Config& config : {series.verdict->winner, series.verdict->baseline}) {
        if (const auto trial = from.trial(series.id, config); trial && !into.trial(id, config)) {
            into.put_trial(id, *trial);
        }
    }
    into.conclude(id, incoming.servable, *series.verdict);
    return true;
}

IncomingSeries stage_series(Staging& staging, Store& from, const Series& series) {
    IncomingSeries incoming{series};
    const std::size_t target =
        staging.add_target({series.key, series.imported_from,
                            define_names_of(from.database(), series.key.kernel_hash)});
    from.for_each_trial(series.id, [&](Trial& trial) {
        if (trial.finalist || trial.awkward != AwkwardCheck::not_run) {
            incoming.servable.push_back(trial);
        }
        staging.add(target, std::move(trial));
    });
    return incoming;
}

}  // namespace

Merged merge_store(Store& into, Store& from, bool with_verdicts, Trust trust) {
    const Transaction one_moment(from, Transaction::read);
    Staging staging(into);
    std::vector<IncomingKernel> kernels;
    std::vector<IncomingSeries> all_series;
    std::set<std::string> hashes;  // Two names may share a version, and so its series.
    for (const KernelEntry& kernel : from.kernels()) {
        // A version that is known already may have been followed by an edit, which stays current.
        if (!is_known(into, kernel)) {
            kernels.push_back({kernel, kernel.has_spec
                                           ? std::optional(checked_spec(from, kernel, trust))
                                           : std::nullopt});
        }
        if (hashes.insert(kernel.hash).second) {
            for (const Series& series : from.series_of(kernel.hash)) {
                all_series.push_back(stage_series(staging, from, series));
            }
        }
    }
    Merged merged;
    staging.publish([&] {
        for (const auto& [entry, spec] : kernels) {
            spec ? into.put_kernel(*spec) : into.put_imported_kernel(entry.name, entry.hash);
        }
        for (std::size_t number = 0; number < all_series.size(); ++number) {
            const Staging::Target& target = staging.target(number);
            if (const auto device = from.device(target.key.device_key);
                device && !into.device(target.key.device_key)) {
                into.put_device(*device);
            }
            merged.trials += target.added;
            merged.verdicts +=
                with_verdicts && merge_verdict(into, target.series, from, all_series[number]);
        }
    });
    return merged;
}

}  // namespace warpfit
