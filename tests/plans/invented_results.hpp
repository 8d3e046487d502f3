#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "store/store.hpp"

/// Stores with invented timings, for devices that the test machine need not have.
namespace warpfit::testing {

inline const std::string h100 = "cuda/sm_90/nvidia-h100/132";

/// A kernel with the parameters bx and by and the define ROWS. `extra` is more members of its JSON.
inline Spec blur_spec(const std::string& extra = "", const std::string& source = "// blur\n") {
    const std::string text = R"json({
        "name": "blur", "sources": {"cuda": "blur.cu"}, "entry": "blur",
        "sizes": {"nx": 1024, "ny": 1024},
        "parameters": {"bx": [32, 64, 128, 256], "by": [1, 4]}, "defines": {"ROWS": [1, 4]},
        "default": {"bx": 32, "by": 4, "ROWS": 1},
        "block": ["bx", "by"], "grid": ["ceil_div(nx, bx)", "ceil_div(ny, by * ROWS)"],)json" +
                             extra + R"json("arguments": [
            {"name": "out", "type": "float32", "count": "nx * ny", "access": "write"},
            {"name": "nx", "type": "int32", "value": "nx"}]})json";
    return parse_spec({"blur/kernel.json", text, {{"blur.cu", source}}});
}

inline Config blur_config(int bx, int by, int rows) {
    return {{"bx", bx}, {"by", by}, {"ROWS", rows}};
}

/// A trial that was right, also at an awkward size unless that is given otherwise.
inline Trial timed(Config config, double time_us, AwkwardCheck awkward = AwkwardCheck::passed) {
    return {.config = std::move(config),
            .timing = {time_us, time_us, time_us, 10},
            .awkward = awkward,
            .resources = {.registers = 32}};
}

/// Stores a finished sweep whose winner is the first trial, with a variant for each set of defines.
inline void put_sweep(Store& store, const Spec& spec, const std::string& device_key,
                      const std::string& size, std::vector<Trial> trials,
                      Objective objective = Objective::time) {
    store.put_kernel(spec);
    for (Trial& trial : trials) {
        const std::string code = "code for " + to_string(spec.rules.defines_of(trial.config));
        trial.binary_hash = content_hash(spec.hash + code);
        store.put_variant(spec.hash, {.binary = code, .symbol = "blur", .hash = trial.binary_hash});
    }
    const Series series = store.open_series(
        {spec.hash, device_key, complete_size(parse_size(size), spec.sizes), objective});
    store.conclude(series.id, trials, {trials.front().config, spec.default_config});
}

}  // namespace warpfit::testing
