#include "run/launch_calls.hpp"

#include <algorithm>
#include <span>

namespace warpfit::inject {
namespace {

std::string_view obstacle_of(const CUlaunchConfig* config, void** extra) {
    if (config == nullptr || (config->attrs == nullptr && config->numAttrs != 0)) {
        return ptx::describe(ptx::Mismatch::invalid_launch);
    }
    if (extra != nullptr) {
        return packed_obstacle;
    }
    return std::ranges::all_of(std::span(config->attrs, config->numAttrs), suits_variants)
               ? ""
               : attribute_obstacle;
}

}  // namespace

bool suits_variants(const CUlaunchAttribute& attribute) {
    const CUlaunchAttributeValue& value = attribute.value;
    switch (attribute.id) {
        case CU_LAUNCH_ATTRIBUTE_IGNORE:
        case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        case CU_LAUNCH_ATTRIBUTE_PRIORITY:
        case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
        case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
            return true;
        case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
            return value.cooperative == 0;
        case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
            return std::max({value.clusterDim.x, value.clusterDim.y, value.clusterDim.z}) <= 1;
        case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
            return value.programmaticStreamSerializationAllowed == 0;
        case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
            return value.deviceUpdatableKernelNode.deviceUpdatable == 0;
        default:
            return false;
    }
}

RequestedLaunch read_launch(const DriverCall& call) {
    if (call.kind == CallKind::launch) [[likely]] {
        const auto number = [&](std::size_t index) { return call.argument<unsigned>(index); };
        return {{call.argument<CUfunction>(0),
                 {{number(1), number(2), number(3)}, {number(4), number(5), number(6)}, number(7)},
                 call.argument<void**>(9)},
                call.argument<void**>(10) != nullptr ? packed_obstacle : ""};
    }
    const auto* config = call.argument<const CUlaunchConfig*>(0);
    auto* const handle = call.argument<CUfunction>(1);
    if (void** const extra = call.argument<void**>(3);
        config == nullptr || config->numAttrs != 0 || extra != nullptr) [[unlikely]] {
        if (const std::string_view obstacle = obstacle_of(config, extra); !obstacle.empty()) {
            return {{handle}, obstacle};
        }
    }
    return {{handle, shape_of(*config), call.argument<void**>(2)}};
}

int launch_instead(const DriverCall& call, const KernelLaunch& launch) {
    const auto& [grid, block, shared_bytes] = launch.shape;
    const auto word = [](const auto* pointer) { return reinterpret_cast<Word>(pointer); };
    if (call.kind == CallKind::launch) [[likely]] {
        return call.function(word(launch.handle), grid[0], grid[1], grid[2], block[0], block[1],
                             block[2], shared_bytes, call.words[8], word(launch.parameters),
                             word(launch.extra));
    }
    const auto& given = *call.argument<const CUlaunchConfig*>(0);
    const CUlaunchConfig config{grid[0],  grid[1],      grid[2],       block[0],    block[1],
                                block[2], shared_bytes, given.hStream, given.attrs, given.numAttrs};
    return call.function(word(&config), word(launch.handle), word(launch.parameters),
                         word(launch.extra), 0, 0, 0, 0, 0, 0, 0);
}

}  // namespace warpfit::inject
