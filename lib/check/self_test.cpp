#include "check/self_test.hpp"

#include <fmt/format.h>

#include <numeric>

#include "measure/npy.hpp"
#include "tune/sweep.hpp"

namespace warpfit {
namespace {

constexpr const char* self_test_spec = R"json({
    "name": "self-test", "entry": "count", "sizes": {"n": 1000},
    "sources": {"cuda": "count.cu", "hip": "count.cu", "opencl": "count.cu"},
    "parameters": {"bx": [32, 64], "skew": [0, 1]}, "constraints": ["bx == 32 or skew == 0"],
    "default": {"bx": 32, "skew": 0}, "block": ["bx"], "grid": ["ceil_div(n, bx)"],
    "arguments": [
        {"name": "y", "type": "int32", "count": "n", "access": "write", "reference": {"file": "y.npy"}},
        {"name": "n", "type": "int32", "value": "n"}, {"name": "skew", "type": "int32", "value": "skew"}]})json";

constexpr const char* self_test_source = R"(
#ifdef __OPENCL_VERSION__
__kernel void count(__global int* y, int n, int skew) {
    const int i = get_global_id(0);
#else
__global__ void count(int* y, int n, int skew) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
#endif
    if (i < n) y[i] = i + skew;
})";

class NoStorage final : public SweepStorage {
    History history(const SeriesKey&) override { return {}; }
    std::vector<Prior> priors(const SeriesKey&) override { return {}; }
    void record(const DeviceInfo&, const SeriesKey&, const Trial&) override {}
    void conclude(const DeviceInfo&, const SeriesKey&, const std::vector<Trial>&, const Verdict&,
                  const std::vector<Variant>&) override {}
};

}  // namespace

std::optional<std::string> self_test(const DeviceInfo& device) {
    std::vector<std::int32_t> answer(1000);
    std::iota(answer.begin(), answer.end(), 0);
    const std::string_view bytes(reinterpret_cast<const char*>(answer.data()),
                                 answer.size() * sizeof answer[0]);
    const Spec spec = parse_spec(
        {"the self-test",
         self_test_spec,
         {{"count.cu", self_test_source}, {"y.npy", npy_file(ElementType::int32, bytes)}}});
    try {
        NoStorage storage;
        const SweepResult result = run_sweep(
            spec, {.device = device.id, .strategy = Strategy::exhaustive}, storage, {}, {});
        for (const Trial& trial : result.results.at(0).trials) {
            const bool wrong_on_purpose = trial.config.at("skew") != Scalar(std::int64_t{0});
            if (trial.status != (wrong_on_purpose ? TrialStatus::wrong_output : TrialStatus::ok)) {
                return fmt::format("{} is {}: {}", to_string(trial.config), to_string(trial.status),
                                   trial.reason);
            }
        }
        return std::nullopt;
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace warpfit
