#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/merge.hpp"
#include "store/staging.hpp"
#include "store/versions.hpp"

/// The steps of merge_store(). Those named `read` or `stage` come first, and show nothing in
/// `into`. The others run in the one transaction that makes the merge all or nothing.
namespace warpfit::merging {

struct Merge {
    Store& into;
    Store& from;
    const MergeOptions& options;
};

struct IncomingKernel {
    std::string name;
    std::vector<KernelVersion> versions;  ///< The current one first.
    std::map<std::string, Spec> specs;    ///< By hash, those that `into` lacks.
};

IncomingKernel read_kernel(const Merge& merge, const std::string& name);
/// Returns false if the other store serves a version that is not current here afterwards.
bool add_versions(const Merge& merge, const IncomingKernel& kernel);
/// `was_served` is what has_been_served() said of the version before the merge.
void add_pins(const Merge& merge, const std::string& name, const std::string& hash,
              bool was_served);

struct IncomingSeries {
    Series series;           ///< In the other store.
    std::size_t target = 0;  ///< In the Staging.
    /// The trials that a plan may serve, which a verdict brings along.
    std::vector<Trial> servable;
};

IncomingSeries stage_series(const Merge& merge, Staging& staging, const Series& series);
/// Returns how many were new.
std::int64_t add_verdicts(const Merge& merge, const IncomingSeries& incoming,
                          const Staging::Target& target);
void add_variants(const Merge& merge, const std::string& kernel_hash);
/// On each class of device, what the later `optimize` confirmed is served.
void add_substitutes(const Merge& merge, const std::string& kernel_hash);

void add_loops(const Merge& merge);
void add_profiles(const Merge& merge);

}  // namespace warpfit::merging
