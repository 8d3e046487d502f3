#pragma once

#include <optional>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "command.hpp"
#include "select/bundle.hpp"
#include "store/store.hpp"

namespace warpfit::cli {

/// Where `check` looks for what applications would be served: a bundle, else the daemon that
/// --server names, else the store.
class PlanSource {
public:
    PlanSource(const Globals& globals, const std::optional<std::string>& bundle_file);

    /// What --device means here, as keys. That is a daemon's device, or with an empty `name` each
    /// that a bundle has plans for. None means that it is one of this machine's.
    std::vector<std::string> device_keys(const Spec& spec, const std::string& name) const;

    /// For this very source. Nothing if that is unknown here.
    std::optional<PlanTable> table(const Spec& spec, const std::string& device_key);

    /// What to tell a user whose source has no winner.
    std::string why_untuned(const Spec& spec) const;

    /// The timer and cache mode of the table's times at a size. A bundle does not tell.
    std::optional<BaselineTime> timing_of(const PlanTable& table, const Size& size);

private:
    const Globals& globals_;
    std::string bundle_file_;
    std::optional<Bundle> bundle_;
    std::optional<Store> store_;
};

}  // namespace warpfit::cli
