#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hooks/host.hpp"

/// The program's calls to the driver, as CUPTI's callbacks report them.
namespace warpfit::inject {

/// A launch, through whichever of the driver's entry points.
struct LaunchCall {
    CUlaunchConfig config{};  ///< Its stream is never an implied per-thread one.
    CUfunction function = nullptr;
    void** parameters = nullptr;
    bool cooperative = false;  ///< By the entry point; an attribute of `config` may also say so.
};

/// Nothing if the call is no kernel launch.
std::optional<LaunchCall> launch_call(CUpti_CallbackId id, const void* arguments);

/// The bytes of each parameter. Throws if they were passed as one packed buffer.
std::vector<std::string> parameters_of(const LaunchCall& launch);

CUmodule module_of(const LaunchCall& launch);

/// The calls that can change or free device memory, or queue work that does: launches among them.
std::vector<CUpti_CallbackId> calls_that_change_memory();

}  // namespace warpfit::inject
