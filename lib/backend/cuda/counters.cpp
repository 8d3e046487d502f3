#include "backend_cuda/counters.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "backend_cuda/cupti_timer.hpp"
#include "base/error.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace warpfit {
namespace {

using Readings = std::map<std::string, double>;

/// Each counter's name in Trial::metrics, and NVIDIA's name for it. All are percentages.
constexpr std::pair<const char*, const char*> percentages[] = {
    {"achieved_occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"dram_throughput", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"compute_throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l1_hit_rate", "l1tex__t_sector_hit_rate.pct"},
    {"l2_hit_rate", "lts__t_sector_hit_rate.pct"}};
constexpr const char* stalls[] = {
    "long_scoreboard", "short_scoreboard", "barrier", "math_pipe_throttle",
    "mio_throttle",    "lg_throttle",      "wait",    "not_selected",
    "no_instruction"};
constexpr const char* dram_bytes = "dram__bytes.sum";
constexpr const char* dram_bytes_each_cycle = "dram__bytes.sum.peak_sustained";
constexpr const char* dram_clock = "dram__cycles_elapsed.avg.per_second";
constexpr const char* sm_clock = "sm__cycles_elapsed.avg.per_second";

std::string stall_metric(std::string_view reason) {
    return fmt::format("smsp__warp_issue_stalled_{}_per_warp_active.pct", reason);
}

/// `precision` is `f` or `d`.
std::string operation_metric(char precision, std::string_view operation) {
    return fmt::format("smsp__sass_thread_inst_executed_op_{}{}_pred_on.sum", precision, operation);
}

std::string peak_metric(char precision) {
    return fmt::format("sm__thread_inst_executed_pipe_{}_pred_on.sum.peak_sustained",
                       precision == 'f' ? "fma" : "fp64");
}

std::vector<std::string> wanted_metrics() {
    std::vector<std::string> names = {dram_bytes, dram_bytes_each_cycle, dram_clock, sm_clock};
    for (const auto& [ours, theirs] : percentages) {
        names.emplace_back(theirs);
    }
    for (const char* reason : stalls) {
        names.push_back(stall_metric(reason));
    }
    for (const char precision : {'f', 'd'}) {
        names.push_back(peak_metric(precision));
        for (const char* operation : {"add", "mul", "fma"}) {
            names.push_back(operation_metric(precision, operation));
        }
    }
    return names;
}

Readings in_our_terms(Readings raw) {
    Readings ours;
    const auto add_share = [&](const std::string& name, const std::string& theirs) {
        if (raw.contains(theirs)) {
            ours[name] = raw[theirs] / 100;
        }
    };
    for (const auto& [name, theirs] : percentages) {
        add_share(name, theirs);
    }
    for (const char* reason : stalls) {
        add_share(std::string("stall_") + reason, stall_metric(reason));
    }
    const auto flops = [&](char precision) {
        return raw[operation_metric(precision, "add")] + raw[operation_metric(precision, "mul")] +
               2 * raw[operation_metric(precision, "fma")];
    };
    const char precision = flops('d') > flops('f') ? 'd' : 'f';
    ours["flops"] = flops(precision);
    ours["peak_flops_per_s"] = 2 * raw[peak_metric(precision)] * raw[sm_clock];
    ours["dram_bytes"] = raw[dram_bytes];
    ours["peak_dram_bytes_per_s"] = raw[dram_bytes_each_cycle] * raw[dram_clock];
    std::erase_if(ours, [](const auto& each) { return !std::isfinite(each.second); });
    return ours;
}

template <class Parameters>
Parameters call(CUptiResult (*function)(Parameters*), const char* name, Parameters parameters) {
    const CUptiResult result = function(&parameters);
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
        throw Failure(
            "the driver keeps them for administrators; `warpfit doctor` says how to allow them");
    }
    toolkit_cupti().check(result, name);
    return parameters;
}

/// Calls a function with its struct of parameters, and gives the struct back.
#define WARPFIT_CUPTI(function, Parameters, ...)                         \
    call(WARPFIT_SYMBOL(toolkit_cupti().library(), function), #function, \
         Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

/// The metrics that a chip has, and the plan by which they are collected.
class Metrics {
public:
    Metrics(CUcontext context, int ordinal) {
        WARPFIT_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
        const char* chip = WARPFIT_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                         .deviceIndex = static_cast<std::size_t>(ordinal))
                               .pChipName;
        const std::vector<std::uint8_t> available = availability(context);
        const auto new_host = [&] {
            return WARPFIT_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                                 .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                 .pChipName = chip, .pCounterAvailabilityImage = available.data())
                .pHostObject;
        };
        keep_those_offered(new_host());
        host_ = new_host();
        // The metrics are added in one call: added one by one, all counts of instructions read as
        // the first.
        add(host_, names);
        config.resize(WARPFIT_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                    CUpti_Profiler_Host_GetConfigImageSize_Params,
                                    .pHostObject = host_)
                          .configImageSize);
        WARPFIT_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                      .pHostObject = host_, .configImageSize = config.size(),
                      .pConfigImage = config.data());
    }

    Readings evaluate(const std::vector<std::uint8_t>& data) {
        std::vector<double> values(names.size());
        WARPFIT_CUPTI(cuptiProfilerHostEvaluateToGpuValues,
                      CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_,
                      .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                      .ppMetricNames = names.data(), .numMetrics = names.size(),
                      .pMetricValues = values.data());
        Readings readings;
        for (std::size_t at = 0; at < names.size(); ++at) {
            readings[names[at]] = values[at];
        }
        return readings;
    }

    std::vector<const char*> names;
    std::vector<std::uint8_t> config;

private:
    static void add(CUpti_Profiler_Host_Object* host, std::vector<const char*> some) {
        WARPFIT_CUPTI(cuptiProfilerHostConfigAddMetrics,
                      CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                      .ppMetricNames = some.data(), .numMetrics = some.size());
    }

    void keep_those_offered(CUpti_Profiler_Host_Object* scratch) {
        for (const std::string& name : wanted_) {
            try {
                add(scratch, {name.c_str()});
                names.push_back(name.c_str());
            } catch (const Failure&) {
                if (names.empty() && &name == &wanted_.back()) {
                    throw;
                }
            }
        }
        WARPFIT_CUPTI(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                      .pHostObject = scratch);
    }

    static std::vector<std::uint8_t> availability(CUcontext context) {
        using Parameters = CUpti_Profiler_GetCounterAvailability_Params;
        // The size that the struct had before CUDA 13.1, which every release accepts.
        Parameters asked{
            .structSize = CUPTI_PROFILER_STRUCT_SIZE(Parameters, pCounterAvailabilityImage),
            .ctx = context};
        const auto function =
            WARPFIT_SYMBOL(toolkit_cupti().library(), cuptiProfilerGetCounterAvailability);
        asked = call(function, "cuptiProfilerGetCounterAvailability", asked);
        std::vector<std::uint8_t> image(asked.counterAvailabilityImageSize);
        asked.pCounterAvailabilityImage = image.data();
        call(function, "cuptiProfilerGetCounterAvailability", asked);
        return image;
    }

    std::vector<std::string> wanted_ = wanted_metrics();
    CUpti_Profiler_Host_Object* host_ = nullptr;
};

}  // namespace

Readings read_counters(CUcontext context, int ordinal, const std::function<void()>& run) {
    static Metrics metrics(context, ordinal);  // A worker has one device.
    auto* const profiler =
        WARPFIT_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context)
            .pRangeProfilerObject;
    std::vector<std::uint8_t> data(
        WARPFIT_CUPTI(
            cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
            .pRangeProfilerObject = profiler, .pMetricNames = metrics.names.data(),
            .numMetrics = metrics.names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
            .counterDataSize);
    WARPFIT_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                  CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                  .pRangeProfilerObject = profiler, .counterDataSize = data.size(),
                  .pCounterData = data.data());
    WARPFIT_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                  .pRangeProfilerObject = profiler, .configSize = metrics.config.size(),
                  .pConfig = metrics.config.data(), .counterDataImageSize = data.size(),
                  .pCounterDataImage = data.data(), .range = CUPTI_AutoRange,
                  .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
                  .minNestingLevel = 1, .targetNestingLevel = 1);
    WARPFIT_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                  .pRangeProfilerObject = profiler);
    run();
    WARPFIT_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                  .pRangeProfilerObject = profiler);
    WARPFIT_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                  .pRangeProfilerObject = profiler);
    WARPFIT_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                  .pRangeProfilerObject = profiler);
    return in_our_terms(metrics.evaluate(data));
}

}  // namespace warpfit

#else

std::map<std::string, double> warpfit::read_counters(CUcontext, int, const std::function<void()>&) {
    throw Failure("warpfit was built with a CUPTI older than the range profiler of CUDA 12.6");
}

#endif
