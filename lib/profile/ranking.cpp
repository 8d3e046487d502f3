#include "profile/ranking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "binary/binary.hpp"
#include "library_kernels.hpp"
#include "occupancy/what_if.hpp"

namespace warpfit {
namespace {

/// In a kernel shorter than this, the fixed cost of a launch is most of the time.
constexpr double too_short_us = 3;

/// A guess at the share of a kernel's time that another launch could save. It only orders the list.
struct Headroom {
    double share = 0.1;
    std::string why = "nothing stands out, so only timing can tell";
};

struct Facts {
    Occupancy occupancy;
    std::vector<std::string_view> limiters;
    double waves = 0;
};

std::optional<Facts> facts_for(const LaunchGroup& group) {
    const Architecture* arch = find_architecture(group.device.architecture);
    Facts facts;
    if (arch != nullptr && group.device.sm_count > 0) {
        facts.occupancy = occupancy(*arch, group.resources, group.launch);
    }
    if (facts.occupancy.blocks_per_sm == 0) {
        return std::nullopt;
    }
    for (const Limiter limiter : facts.occupancy.limiters()) {
        facts.limiters.push_back(to_string(limiter));
    }
    facts.waves = static_cast<double>(group.launch.grid.volume()) / facts.occupancy.blocks_per_sm /
                  group.device.sm_count;
    return facts;
}

Headroom headroom_of(const std::string& symbol, const LaunchGroup& group,
                     const std::optional<Facts>& facts) {
    if (is_library_kernel(symbol)) {
        return {0, "it is NVIDIA's library's, which chooses its own launch"};
    }
    if (group.time_us / static_cast<double>(group.launches) < too_short_us) {
        return {0.02, "it is too short for its shape to matter; fuse it, or launch it in a graph"};
    }
    Headroom most;
    if (!facts) {
        return most;
    }
    const auto consider = [&](double share, std::string why) {
        if (share > most.share) {
            most = {share, std::move(why)};
        }
    };
    const std::int64_t threads = group.launch.block.volume();
    const std::int64_t blocks = group.launch.grid.volume();
    const double warps = static_cast<double>(threads) / 32;
    const double lanes_used = warps / std::ceil(warps);
    consider(1 - lanes_used,
             fmt::format("blocks of {} threads leave {:.0f}% of their warps' lanes idle", threads,
                         100 * (1 - lanes_used)));
    consider(1 - static_cast<double>(blocks) / group.device.sm_count,
             fmt::format("its {} block{} cannot fill {} multiprocessors", blocks,
                         blocks == 1 ? "" : "s", group.device.sm_count));
    consider(
        0.6 * (1 - facts->occupancy.fraction()),
        fmt::format("its occupancy is {}, limited by {}", format_share(facts->occupancy.fraction()),
                    fmt::join(facts->limiters, " and ")));
    if (facts->waves > 1) {
        consider(
            0.8 * (1 - facts->waves / std::ceil(facts->waves)),
            fmt::format("at {:.2f} waves, its last leaves much of the GPU idle", facts->waves));
    }
    if (const Dim3& block = group.launch.block; block.x < 16 && threads > block.x) {
        consider(0.5, fmt::format("its blocks are {} wide in x, so a warp's loads may be scattered",
                                  block.x));
    }
    return most;
}

Json shape_json(const LaunchGroup& group) {
    const std::optional<Facts> facts = facts_for(group);
    return {{"device", group.device.model},
            {"launches", group.launches},
            {"time_us", group.time_us},
            {"grid", group.launch.grid},
            {"block", group.launch.block},
            {"registers", group.resources.registers},
            {"shared_bytes", group.resources.static_shared + group.launch.shared_bytes},
            {"occupancy", facts ? Json(facts->occupancy.fraction()) : Json()},
            {"limiters", facts ? facts->limiters : std::vector<std::string_view>()},
            {"waves", facts ? Json(facts->waves) : Json()}};
}

Json kernel_json(const std::string& symbol, std::vector<LaunchGroup> groups, double total_us) {
    std::ranges::stable_sort(groups, std::greater(), &LaunchGroup::time_us);
    Json shapes = Json::array();
    std::int64_t launches = 0;
    double time_us = 0;
    double room_us = 0;
    double most_room_us = -1;
    std::string why;
    std::size_t why_shape = 0;
    for (const LaunchGroup& group : groups) {
        const Headroom headroom = headroom_of(symbol, group, facts_for(group));
        launches += group.launches;
        time_us += group.time_us;
        room_us += headroom.share * group.time_us;
        if (headroom.share * group.time_us > most_room_us) {
            most_room_us = headroom.share * group.time_us;
            why = headroom.why;
            why_shape = shapes.size();
        }
        shapes.push_back(shape_json(group));
    }
    const auto share_of_all = [&](double part_us) { return total_us > 0 ? part_us / total_us : 0; };
    return {{"name", demangle(symbol)},
            {"symbol", symbol},
            {"library", is_library_kernel(symbol)},
            {"launches", launches},
            {"time_us", time_us},
            {"share", share_of_all(time_us)},
            {"worth", share_of_all(room_us)},
            {"why", why},
            {"why_shape", why_shape},
            {"shapes", std::move(shapes)}};
}

}  // namespace

Json profile_document(const ProgramLaunches& launches) {
    double total_us = 0;
    std::int64_t count = 0;
    for (const auto& [symbol, groups] : launches) {
        for (const LaunchGroup& group : groups) {
            total_us += group.time_us;
            count += group.launches;
        }
    }
    std::vector<Json> kernels;
    for (const auto& [symbol, groups] : launches) {
        kernels.push_back(kernel_json(symbol, groups, total_us));
    }
    std::ranges::stable_sort(kernels, std::greater(), [](const Json& kernel) {
        return std::pair<double, double>(kernel.at("worth"), kernel.at("time_us"));
    });
    return {{"gpu_time_us", total_us}, {"launches", count}, {"kernels", std::move(kernels)}};
}

}  // namespace warpfit
