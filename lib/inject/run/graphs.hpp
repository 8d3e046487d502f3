#pragma once

#include <functional>

#include "run/known_kernels.hpp"

namespace warpfit::inject {

/// Puts variants into the kernel nodes of a graph that has just been instantiated, and tells
/// `on_node` of each node's outcome.
///
/// Only the executable graph changes. The program's own graph keeps the original kernels, so what
/// it reads from a node is what it put there, and any update of a node replaces the variant whole.
void substitute_nodes(CUgraphExec executable, CUgraph graph, KnownKernels& kernels,
                      std::string_view obstacle, const std::function<void(const Choice&)>& on_node);

}  // namespace warpfit::inject
