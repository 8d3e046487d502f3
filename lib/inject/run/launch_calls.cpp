#include "run/launch_calls.hpp"

#include <algorithm>
#include <span>

#include "ptx_launch/mismatch.hpp"

namespace warpfit::inject {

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

std::string_view obstacle_of(const KernelLaunch& launch) {
    const CUlaunchConfig* const config = launch.config;
    if (config == nullptr || (config->attrs == nullptr && config->numAttrs != 0)) {
        return ptx::describe(ptx::Mismatch::invalid_launch);
    }
    if (launch.extra != nullptr) {
        return packed_obstacle;
    }
    return std::ranges::all_of(std::span(config->attrs, config->numAttrs), suits_variants)
               ? ""
               : attribute_obstacle;
}

}  // namespace warpfit::inject
