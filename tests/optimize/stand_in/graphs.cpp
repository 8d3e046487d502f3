// Graphs of one kernel node. A CUgraph, its CUgraphNode and a CUgraphExec each point to a Node.
#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <utility>

#include "stand_in.hpp"

namespace stand_in {
namespace {

/// It keeps the four parameters that every kernel of the program has.
class Node {
public:
    void set(const CUDA_KERNEL_NODE_PARAMS& given) {
        for (std::size_t index = 0; index < values_.size(); ++index) {
            std::memmove(&values_[index], parameter_at(given.kernelParams, given.extra, index),
                         index < 2 ? 8 : 4);
            pointers_[index] = &values_[index];
        }
        launch_ = given;
        launch_.kernelParams = pointers_.data();
        launch_.extra = nullptr;
    }
    const CUDA_KERNEL_NODE_PARAMS& get() const { return launch_; }

private:
    CUDA_KERNEL_NODE_PARAMS launch_{};
    std::array<std::uint64_t, 4> values_{};
    std::array<void*, 4> pointers_{};
};

Node* being_captured = nullptr;

Node& new_node() {
    static auto* const all = new std::deque<Node>;
    return all->emplace_back();
}

template <class Handle>
Node& node_at(Handle handle) {
    return *reinterpret_cast<Node*>(handle);
}

CUresult instantiate(CUgraphExec* executable, CUgraph graph, unsigned long long) {
    Node& copy = new_node();
    copy.set(node_at(graph).get());
    return give(executable, reinterpret_cast<CUgraphExec>(&copy));
}

CUresult list_nodes(CUgraph graph, CUgraphNode* nodes, std::size_t* count) {
    *count = 1;
    return nodes != nullptr ? give(nodes, reinterpret_cast<CUgraphNode>(graph)) : CUDA_SUCCESS;
}

CUresult launch_graph(CUgraphExec executable, CUstream) {
    const CUDA_KERNEL_NODE_PARAMS& node = node_at(executable).get();
    execute({node.func, node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX, node.blockDimY,
             node.blockDimZ, node.sharedMemBytes, nullptr, node.kernelParams});
    return CUDA_SUCCESS;
}

}  // namespace

bool capture(const cuLaunchKernel_params& launch) {
    if (being_captured != nullptr) {
        being_captured->set({launch.f, launch.gridDimX, launch.gridDimY, launch.gridDimZ,
                             launch.blockDimX, launch.blockDimY, launch.blockDimZ,
                             launch.sharedMemBytes, launch.kernelParams});
    }
    return being_captured != nullptr;
}

Entries graph_entries() {
    return {
        entry("cuStreamBeginCapture",
              [](CUstream, CUstreamCaptureMode) { return give(&being_captured, &new_node()); }),
        entry("cuStreamEndCapture",
              [](CUstream, CUgraph* graph) {
                  return give(graph,
                              reinterpret_cast<CUgraph>(std::exchange(being_captured, nullptr)));
              }),
        entry("cuGraphInstantiateWithFlags", instantiate),
        entry("cuGraphExecGetFlags", [](CUgraphExec, cuuint64_t* flags) { return give(flags, 0); }),
        entry("cuGraphGetNodes", list_nodes),
        entry("cuGraphNodeGetType",
              [](CUgraphNode, CUgraphNodeType* type) {
                  return give(type, CU_GRAPH_NODE_TYPE_KERNEL);
              }),
        entry("cuGraphKernelNodeGetParams",
              [](CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
                  return give(launch, node_at(node).get());
              }),
        entry("cuGraphExecKernelNodeSetParams",
              [](CUgraphExec executable, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS* launch) {
                  node_at(executable).set(*launch);
                  return CUDA_SUCCESS;
              }),
        entry("cuGraphLaunch", launch_graph)};
}

}  // namespace stand_in
