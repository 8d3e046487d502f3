#include "run/graphs.hpp"

#include "run/launch_calls.hpp"

namespace warpfit::inject {
namespace {

std::vector<CUgraphNode> kernel_nodes(CUgraph graph) {
    std::size_t count = 0;
    call(driver().cuGraphGetNodes, graph, nullptr, &count);
    std::vector<CUgraphNode> nodes(count);
    if (count != 0) {
        call(driver().cuGraphGetNodes, graph, nodes.data(), &count);
    }
    std::erase_if(nodes, [](CUgraphNode node) {
        CUgraphNodeType type{};
        call(driver().cuGraphNodeGetType, node, &type);
        return type != CU_GRAPH_NODE_TYPE_KERNEL;
    });
    return nodes;
}

std::string_view obstacle_of(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& given) {
    for (const CUlaunchAttributeID id :
         {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
          CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE}) {
        // Where the driver does not know an attribute, no node has it, and it stays zero.
        CUlaunchAttribute attribute{.id = id};
        try_call(driver().cuGraphKernelNodeGetAttribute, node, id, &attribute.value);
        if (!suits_variants(attribute)) {
            return attribute_obstacle;
        }
    }
    return given.extra != nullptr ? packed_obstacle : "";
}

bool put_in_node(CUgraphExec executable, CUgraphNode node, const KernelLaunch& launch) {
    const auto [grid, block, shared_bytes] = shape_of(*launch.config);
    const CUDA_KERNEL_NODE_PARAMS changed{launch.handle,     grid[0],     grid[1],  grid[2],
                                          block[0],          block[1],    block[2], shared_bytes,
                                          launch.parameters, launch.extra};
    return try_call(driver().cuGraphExecKernelNodeSetParams, executable, node, &changed) ==
           CUDA_SUCCESS;
}

}  // namespace

void substitute_nodes(CUgraphExec executable, CUgraph graph, KnownKernels& kernels,
                      std::string_view obstacle,
                      const std::function<void(const Choice&)>& on_node) {
    cuuint64_t flags = 0;
    call(driver().cuGraphExecGetFlags, executable, &flags);
    if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
        obstacle = "its graph can be launched from the device";
    }
    for (CUgraphNode node : kernel_nodes(graph)) {
        CUDA_KERNEL_NODE_PARAMS given{};
        call(driver().cuGraphKernelNodeGetParams, node, &given);
        const CUlaunchConfig config{given.gridDimX,      given.gridDimY,  given.gridDimZ,
                                    given.blockDimX,     given.blockDimY, given.blockDimZ,
                                    given.sharedMemBytes};
        const KernelLaunch launch{
            &config, given.func != nullptr ? given.func : reinterpret_cast<CUfunction>(given.kern),
            given.kernelParams};
        Choice choice =
            kernels.choose(launch, obstacle.empty() ? obstacle_of(node, given) : obstacle);
        if (choice.variant != nullptr && !put_in_node(executable, node, choice.replacement)) {
            choice = {choice.symbol, nullptr, "the driver would not change the graph's node"};
        }
        on_node(choice);
    }
}

}  // namespace warpfit::inject
