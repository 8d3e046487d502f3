// What each rewrite gains on plain kernels, alone and combined:
//
//   nvcc -ptx -arch=compute_90 benchmarks/ptx/plain_kernels.cu -o plain.ptx
//   build/bin/rewrite_gains plain.ptx

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "base/files.hpp"
#include "driver/runtime.hpp"
#include "ptx/kernel.hpp"
#include "ptx/parser.hpp"

namespace {

using namespace warpfit;
using ptx::Extent;
using ptx::NamedValues;
using ptx::Rewrite;

struct Case {
    std::string kernel;
    Extent grid;
    Extent block;
    int n = 0;
    int m = 0;
};

constexpr std::size_t most_elements = 8192 * 8192;

const std::vector<Case> cases{
    {"add", {262144, 1, 1}, {256, 1, 1}, 8192},
    {"scale_rows", {512, 512, 1}, {16, 16, 1}, 8192},
    {"matrix_vector", {32, 1, 1}, {256, 1, 1}, 8192},
    {"matrix_product", {64, 64, 1}, {16, 16, 1}, 1024},
    {"convolve", {256, 256, 1}, {16, 16, 1}, 4096, 2},
    {"tiled_transpose", {512, 512, 1}, {16, 16, 1}, 8192},
};

std::vector<NamedValues> candidates(Rewrite rewrite, const Case& shape, const ptx::Kernel& kernel) {
    const bool is_flat = shape.grid[1] == 1;
    std::vector<NamedValues> list;
    if (rewrite == Rewrite::reshape) {
        for (const int x : {32, 128, 512}) {
            const int y = is_flat ? 1 : std::max(1, 256 / x);
            list.push_back({{"block_x", x}, {"block_y", y}});
            list.push_back({{"block_x", x}, {"block_y", y}, {"swap_xy", 1}});
        }
        std::erase_if(list, [&](auto& values) { return is_flat && values.contains("swap_xy"); });
    } else if (rewrite == Rewrite::coarsen) {
        for (const int factor : {2, 4, 8}) {
            for (int axis = 0; axis < (is_flat ? 1 : 2); ++axis) {
                list.push_back({{"coarsen", factor},
                                {"coarsen_axis", axis},
                                {"interleave", kernel.interleave_refusal.empty()}});
            }
        }
    } else if (rewrite == Rewrite::persistent) {
        list = {{{"waves", 1}}, {{"waves", 4}}, {{"waves", 16}}};
    } else if (rewrite == Rewrite::order) {
        list = {{{"column_width", 4}}, {{"column_width", 16}}, {{"column_width", 64}}};
    } else if (rewrite == Rewrite::bounds) {
        for (const int blocks : {1, 2, 4}) {
            list.push_back({{"max_threads", 512}, {"min_blocks", blocks}});
        }
    } else if (rewrite == Rewrite::constants) {
        ptx::Variant all{.fixed_block = shape.block, .fixed_grid = shape.grid};
        for (const ptx::Slot& slot : kernel.scalars) {
            all.fixed_scalars[slot] = slot.parameter == 3 ? shape.n : shape.m;
        }
        list = {to_named_values(all)};
    } else {
        list = {{{std::string(ptx::rewrite_names[static_cast<std::size_t>(rewrite)]), 1}}};
    }
    return list;
}

Launch launch_of(const Extent& grid, const Extent& block) {
    return {.grid = {grid[0], grid[1], grid[2]}, .block = {block[0], block[1], block[2]}};
}

class Timer {
public:
    Timer(const gpu::Runtime& runtime, const std::string& ptx)
        : runtime_(runtime), original_(runtime.load_module(ptx)) {
        std::vector<float> values(most_elements);
        std::minstd_rand random(1);
        for (gpu::Address& array : arrays_) {
            std::ranges::generate(values,
                                  [&] { return static_cast<float>(random() % 2001) / 1000 - 1; });
            array = runtime.allocate(4 * most_elements);
            runtime.upload(array, values.data(), 4 * most_elements, nullptr);
            runtime.synchronize(nullptr);
        }
    }

    /// The original's time over the variant's, as the median of 15 pairs of launches.
    double gain(const Case& shape, const ptx::Kernel& kernel, const NamedValues& values,
                bool check) {
        const ptx::RewrittenKernel variant = make_variant(kernel, ptx::variant_from(values));
        const gpu::Function before = runtime_.function(original_, shape.kernel);
        const gpu::Function after =
            runtime_.function(runtime_.load_module(variant.ptx), shape.kernel);
        const Launch plain = launch_of(shape.grid, shape.block);
        const Launch reshaped = launch_of(
            shape.grid, values.contains("block_x") ? variant.rule.variant.block : shape.block);
        const ptx::LoadedVariant loaded{.blocks_at_once = static_cast<std::uint32_t>(
                                            runtime_.blocks_per_sm(after, reshaped) * sm_count_),
                                        .allocation_of = [](std::uint64_t start) { return start; }};
        const void* parameters[] = {&arrays_[0], &arrays_[1], &arrays_[2], &shape.n, &shape.m};
        const ptx::OriginalLaunch original{shape.grid, shape.block, parameters};
        const ptx::VariantLaunch planned = plan_launch(variant.rule, loaded, original);
        if (planned.mismatch != ptx::Mismatch::none) {
            throw Failure(std::string(describe(planned.mismatch)));
        }
        const void* extended[7];
        list_parameters(variant.rule, loaded, original, planned, extended);
        const auto time_before = [&] { return time_us(before, plain, parameters); };
        const auto time_after = [&] {
            return time_us(after, launch_of(planned.grid, planned.block), extended);
        };
        if (check && output_of(shape, time_before) != output_of(shape, time_after)) {
            throw Failure(fmt::format("{} with {} changes the output", shape.kernel, values));
        }
        std::vector<std::pair<double, double>> pairs;
        for (int i = 0; i < 15; ++i) {
            const double first = time_before();
            pairs.emplace_back(first / time_after(), first);
        }
        std::ranges::sort(pairs);
        original_us = pairs[7].second;
        return pairs[7].first;
    }

    double original_us = 0;

private:
    /// The copy before it resets the output, empties the L2 cache and hides the launch's latency.
    double time_us(gpu::Function function, const Launch& launch, const void** parameters) {
        runtime_.copy(arrays_[0], arrays_[3], 4 * most_elements, nullptr);
        runtime_.record(start_, nullptr);
        runtime_.launch(function, launch, nullptr, const_cast<void**>(parameters));
        runtime_.record(end_, nullptr);
        runtime_.synchronize(nullptr);
        return runtime_.elapsed_us(start_, end_);
    }

    std::string output_of(const Case& shape, const std::function<double()>& run) {
        run();
        std::string bytes(
            std::size_t{4} * shape.n * (shape.kernel == "matrix_vector" ? 1 : shape.n), '\0');
        runtime_.download(bytes.data(), arrays_[0], bytes.size(), nullptr);
        runtime_.synchronize(nullptr);
        return bytes;
    }

    const gpu::Runtime& runtime_;
    gpu::Module original_;
    int sm_count_ = runtime_.describe(0).device_class.sm_count;
    gpu::Event start_ = runtime_.create_event();
    gpu::Event end_ = runtime_.create_event();
    std::array<gpu::Address, 4> arrays_{};  ///< `out`, `a`, `b`, and what `out` starts as.
};

/// `base` with the rewrite's fastest candidate, and that one's gain.
std::pair<double, NamedValues> best_with(Timer& timer, const Case& shape, const ptx::Kernel& kernel,
                                         Rewrite rewrite, const NamedValues& base) {
    std::pair<double, NamedValues> best;
    for (NamedValues values : candidates(rewrite, shape, kernel)) {
        values.insert(base.begin(), base.end());
        best = std::max(best, {timer.gain(shape, kernel, values, false), values});
    }
    return best;
}

/// Each winner is timed again, so that its figure is not the luckiest of several.
void report(Timer& timer, const Case& shape, const ptx::Kernel& kernel) {
    std::string row;
    std::vector<std::pair<double, Rewrite>> alone;
    for (std::size_t i = 0; i < ptx::rewrite_names.size(); ++i) {
        const auto rewrite = static_cast<Rewrite>(i);
        if (kernel.allows(rewrite)) {
            const NamedValues winner = best_with(timer, shape, kernel, rewrite, {}).second;
            alone.emplace_back(timer.gain(shape, kernel, winner, true), rewrite);
        }
        row += kernel.allows(rewrite) ? fmt::format(" {:.2f} |", alone.back().first) : " |";
    }
    std::ranges::sort(alone, std::greater());
    std::pair<double, NamedValues> combined{1, {}};
    for (const auto& [gain, rewrite] : alone) {
        const auto next = best_with(timer, shape, kernel, rewrite, combined.second);
        combined = next.first > 1.01 * combined.first ? next : combined;
    }
    const double gain = timer.gain(shape, kernel, combined.second, true);
    fmt::print("| `{}` | {:.0f} |{} {:.2f} | {}\n", shape.kernel, timer.original_us, row, gain,
               combined.second);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        throw InputError("usage: rewrite_gains PTX");
    }
    const std::string text = read_file(argv[1], 1 << 24);
    const ptx::Module module = ptx::parse_module(text, argv[1]);
    const gpu::LoadedRuntime& cuda = gpu::cuda_runtime();
    if (cuda.runtime == nullptr) {
        throw Failure(cuda.problem);
    }
    cuda.runtime->use_device(0);
    Timer timer(*cuda.runtime, text);
    fmt::print("| Kernel | µs | {} | Combined |\n", fmt::join(ptx::rewrite_names, " | "));
    for (const Case& shape : cases) {
        report(timer, shape, analyse_kernel(module, shape.kernel));
    }
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "rewrite_gains: {}\n", error.what());
    return 1;
}
