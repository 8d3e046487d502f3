#include "live/rewrite_space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/hash.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {
namespace {

using ptx::Rewrite;

/// Below this many threads, a launch may gain from blocks smaller than a warp, which spread it over
/// more multiprocessors.
constexpr std::int64_t few_threads = 16384;

class SpaceBuilder {
public:
    SpaceBuilder(const Launch& launch, const ptx::Kernel& kernel)
        : launch_(launch), kernel_(kernel) {
        add_blocks();
        add_block_order();
        offer(kernel.allows(Rewrite::bounds), "min_blocks", 0, {1, 2, 3, 4, 6, 8, 16});
        constraints_.emplace_back("min_blocks * block_x * block_y * block_z <= 2048");
        offer(kernel.allows(Rewrite::constants), "constants", 0, {1});
        offer(kernel.allows(Rewrite::read_only), "read_only", 0, {1});
        offer(kernel.allows(Rewrite::promote), "promote", 0, {1});
    }

    Json fields() const {
        return {{"defines", defines_}, {"default", defaults_}, {"constraints", constraints_}};
    }

private:
    /// Every define is always there, so that results carry over between versions of a kernel.
    void offer(bool is_useful, const std::string& name, std::int64_t original,
               std::set<std::int64_t> others) {
        others.insert(original);
        defines_[name] = is_useful ? others : std::set{original};
        defaults_[name] = original;
    }

    void add_blocks() {
        const bool allowed = kernel_.allows(Rewrite::reshape);
        const Dim3& block = launch_.block;
        const Dim3 threads = work_items(launch_);
        const std::int64_t least =
            std::min<std::int64_t>(threads.volume() < few_threads ? 8 : 32, block.volume());
        offer(allowed, "block_x", block.x, {8, 16, 32, 64, 128, 256, 512, 1024});
        offer(allowed && threads.y > 1, "block_y", block.y, {1, 2, 4, 8, 16, 32});
        offer(allowed && threads.z > 1, "block_z", block.z, {1, 2, 4});
        offer(allowed && threads.y > 1, "swap_xy", 0, {1});
        constraints_.push_back(fmt::format("{} <= block_x * block_y * block_z <= 1024", least));
    }

    void add_block_order() {
        const bool coarsens = kernel_.allows(Rewrite::coarsen);
        const bool has_rows = work_items(launch_).y > 1;
        offer(coarsens, "coarsen", 1, {2, 4, 8});
        offer(coarsens && has_rows, "coarsen_axis", 0, {1});
        offer(coarsens && kernel_.interleave_refusal.empty(), "interleave", 0, {1});
        offer(kernel_.allows(Rewrite::persistent), "waves", 0, {1, 4});
        offer(kernel_.allows(Rewrite::order) && launch_.grid.y > 1, "column_width", 0, {4, 16});
        constraints_.emplace_back("coarsen > 1 or coarsen_axis + interleave == 0");
    }

    const Launch& launch_;
    const ptx::Kernel& kernel_;
    Json defines_;
    Json defaults_;
    std::vector<std::string> constraints_;
};

/// Covers the kernel's own code, but not that of others in its module.
std::string hash_of(const LiveJob& job, const ptx::Kernel& kernel) {
    return Hasher()
        .add(make_variant(kernel, {}).ptx)
        .add(fmt::format("{} {} {} {} {}", to_string(job.launch.grid), to_string(job.launch.block),
                         job.launch.shared_bytes, job.constants, job.tolerance))
        .hash();
}

}  // namespace

Spec rewrite_spec(const std::string& name, const LiveJob& job, const ptx::Kernel& kernel) {
    const Dim3& grid = job.launch.grid;
    Json text = SpaceBuilder(job.launch, kernel).fields();
    // The runner works out the real grid and arguments. These only complete the spec.
    text.update(
        {{"name", name},
         {"sources", {{"cuda", rewrites_file}}},
         {"compiler", "nvrtc"},  // Only its worker assembles PTX.
         {"entry", "kernel"},
         {"sizes", {{"threads", work_items(job.launch).volume()}}},
         {"block", Json::array({"block_x", "block_y", "block_z"})},
         {"grid", Json::array({grid.x, grid.y, grid.z})},
         {"arguments",
          Json::array(
              {{{"name", "memory"}, {"type", "uint8"}, {"count", 1}, {"access", "write"}}})}});
    const std::string hash = hash_of(job, kernel);
    Spec spec =
        parse_spec({.origin = name, .text = dump_json(text), .files = {{rewrites_file, hash}}});
    spec.hash = hash;
    spec.captured = true;
    return spec;
}

std::vector<Config> with_one_change_undone(const Spec& spec, const Config& config) {
    const std::vector<std::vector<std::string>> changes = {
        {"block_x", "block_y", "block_z", "swap_xy"},
        {"coarsen", "coarsen_axis", "interleave"},
        {"waves"},
        {"column_width"},
        {"min_blocks"},
        {"constants"},
        {"read_only"},
        {"promote"}};
    std::vector<Config> simpler;
    for (const std::vector<std::string>& defines : changes) {
        Config undone = config;
        for (const std::string& name : defines) {
            undone.at(name) = spec.default_config.at(name);
        }
        if (undone != config) {
            simpler.push_back(std::move(undone));
        }
    }
    return simpler;
}

ptx::Variant variant_of(const LiveJob& job, const Config& config) {
    ptx::NamedValues values;
    for (const auto& [name, value] : config) {
        values[name] = std::get<std::int64_t>(value);
    }
    if (values.extract("constants").mapped() != 0) {
        values.insert(job.constants.begin(), job.constants.end());
    }
    const Dim3 block{values.at("block_x"), values.at("block_y"), values.at("block_z")};
    if (block == job.launch.block && values.at("swap_xy") == 0) {
        std::erase_if(values, [](const auto& each) { return each.first.starts_with("block_"); });
    }
    if (values.at("min_blocks") != 0) {
        values["max_threads"] = block.volume();
    }
    return ptx::variant_from(values);
}

}  // namespace warpfit
