#pragma once

#include <cstddef>

#include "core/sweep.hpp"
#include "protocol/core_json.hpp"
#include "protocol/field.hpp"

namespace warpfit {

constexpr std::size_t max_sweep_sizes = 256;

/// Throws InputError, naming the option, if a value is out of range.
void check_sweep_request(const SweepRequest& request);

void to_json(Json& json, const SweepRequest& request);
/// Strict, as it reads users' requests: throws InputError for an unknown field, a wrong type, and
/// whatever check_sweep_request() refuses. The fields named in `others` are allowed, and the caller
/// reads them.
SweepRequest read_sweep_request(const Field& fields, std::vector<std::string> others = {});

void to_json(Json& json, const SweepProgress& progress);
void from_json(const Json& json, SweepProgress& progress);

/// The document that `warpfit tune --json` prints. `best`, `default` and `occupancy_pick` are null
/// where there is no such trial.
void to_json(Json& json, const SweepResult& result);
void from_json(const Json& json, SweepResult& result);

}  // namespace warpfit
