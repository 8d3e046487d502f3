#pragma once

#include <string>

#include "live/live_job.hpp"
#include "spec/spec.hpp"

/// A kernel's legal rewrites as the defines of a spec, so that an ordinary sweep searches them.
namespace warpfit {

/// The source file of such a spec. It holds only a hash, which keys the cache of variants.
inline constexpr const char* rewrites_file = "kernel.rewrites";

/// Its default config is the program's own kernel. Like a capture's, its trials are stored, and it
/// is neither stored nor served itself.
Spec rewrite_spec(const std::string& name, const LiveJob& job, const ptx::Kernel& kernel);

/// The variant that a config of that spec stands for.
ptx::Variant variant_of(const LiveJob& job, const Config& config);

/// For SweepHooks::simpler: the config without one of its rewrites, for each that it has.
std::vector<Config> with_one_change_undone(const Spec& spec, const Config& config);

}  // namespace warpfit
