// The functions of occupancy.h.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <warpfit/occupancy.h>

#include "abi/boundary.hpp"
#include "abi/options.hpp"
#include "launch/target_device.hpp"
#include "occupancy/advice.hpp"
#include "occupancy/gpus.hpp"

using namespace warpfit;
using namespace warpfit::client;

namespace {

int amount(const char* name, std::int64_t value) {
    if (value < 0 || value > 1 << 29) {
        throw InputError(fmt::format("{} is {}, and must be from 0 to 2^29", name, value));
    }
    return static_cast<int>(value);
}

struct Chip {
    const Architecture* arch;
    int sm_count;
};

Chip chip_named(const std::string& name) {
    if (const Architecture* arch = find_architecture(name)) {
        return {arch, 0};
    }
    if (name.empty() || name.find_first_of(":/") != std::string::npos) {
        const DeviceClass device = find_device(name, nullptr).device_class;
        require(device.backend != Backend::opencl,
                "occupancy needs an NVIDIA or AMD GPU: name one as the device, such as H100");
        return {&parse_architecture(device.architecture), device.sm_count};
    }
    if (name.starts_with("sm_") || name.starts_with("gfx")) {
        return {&parse_architecture(name), 0};
    }
    const Gpu& gpu = parse_gpu(name);
    return {&parse_architecture(gpu.architecture), gpu.sm_count};
}

/// A query that has been checked.
class Question {
public:
    explicit Question(const warpfit_occupancy_query& query)
        : shared_bytes_(amount("shared_bytes", query.shared_bytes)),
          shared_bytes_per_thread_(
              amount("shared_bytes_per_thread", query.shared_bytes_per_thread)) {
        const Chip chip = chip_named(text_of(query.device));
        sm_count_ = query.sm_count != 0 ? amount("sm_count", query.sm_count) : chip.sm_count;
        require(query.wave_size == 0 || query.wave_size == 32 || query.wave_size == 64,
                "wave_size must be 32 or 64");
        scenario_.arch = chip.arch;
        scenario_.kernel = {.registers = amount("registers", query.registers),
                            .static_shared = amount("static_shared", query.static_shared),
                            .barriers = amount("barriers", query.barriers),
                            .max_threads = amount("max_threads", query.max_threads),
                            .sgprs = amount("sgprs", query.sgprs),
                            .agprs = amount("agprs", query.agprs),
                            .wave_size = static_cast<int>(query.wave_size)};
        scenario_.max_dynamic_shared =
            query.max_dynamic_shared != 0
                ? amount("max_dynamic_shared", query.max_dynamic_shared)
                : default_max_dynamic_shared(*chip.arch, scenario_.kernel);
    }

    Scenario at(std::int64_t threads) const {
        Scenario scenario = scenario_.with_threads(threads);
        scenario.launch.shared_bytes = shared_bytes_ + shared_bytes_per_thread_ * threads;
        return scenario;
    }

    /// Counts resident threads, as the vendors do: a cap may leave the last warp part empty.
    Scenario fullest() const {
        const int cap = scenario_.kernel.max_threads;
        const int most = cap > 0 ? std::min(cap, max_block_threads) : max_block_threads;
        const int lanes = warp_size(*scenario_.arch, scenario_.kernel);
        const auto resident = [](const Scenario& scenario) {
            return scenario.threads() * scenario.occupancy().blocks_per_sm;
        };
        Scenario best = at(std::min(lanes, most));
        for (int threads = 2 * lanes; threads < most + lanes; threads += lanes) {
            const Scenario next = at(std::min(threads, most));
            if (resident(next) >= std::max<std::int64_t>(resident(best), 1)) {
                best = next;
            }
        }
        return best;
    }

    int sm_count() const { return sm_count_; }

private:
    Scenario scenario_;
    int sm_count_ = 0;
    std::int64_t shared_bytes_;
    std::int64_t shared_bytes_per_thread_;
};

template <std::size_t Bytes>
void copy_text(char (&to)[Bytes], std::string_view text) {
    to[text.copy(to, Bytes - 1)] = '\0';
}

void answer(const Scenario& scenario, int sm_count, warpfit_occupancy* answer) {
    require(answer != nullptr && answer->struct_size >= sizeof *answer,
            "set the answer's struct_size");
    const Occupancy found = scenario.occupancy();
    std::vector<std::string_view> limiters;
    for (const Limiter limiter : found.limiters()) {
        limiters.push_back(to_string(limiter));
    }
    *answer = {.struct_size = answer->struct_size,
               .threads = scenario.threads(),
               .blocks_per_sm = found.blocks_per_sm,
               .blocks = std::int64_t{found.blocks_per_sm} * sm_count,
               .occupancy = found.fraction()};
    copy_text(answer->limiters, fmt::format("{}", fmt::join(limiters, ",")));
    copy_text(answer->reason, why_no_block_fits(scenario).value_or(""));
}

}  // namespace

warpfit_status warpfit_occupancy_at(const warpfit_occupancy_query* query, std::int64_t threads,
                                    warpfit_occupancy* occupancy) {
    return guarded([&] {
        require(threads > 0, "a block needs at least one thread");
        const Question question(read_options(query));
        answer(question.at(amount("threads", threads)), question.sm_count(), occupancy);
    });
}

warpfit_status warpfit_launch_configuration(const warpfit_occupancy_query* query,
                                            warpfit_occupancy* best) {
    return guarded([&] {
        const Question question(read_options(query));
        require(question.sm_count() > 0,
                "an architecture does not say how large the GPU is: give sm_count, or name a GPU");
        answer(question.fullest(), question.sm_count(), best);
        if (best->blocks_per_sm == 0) {
            throw NoPlan(best->reason);
        }
    });
}
