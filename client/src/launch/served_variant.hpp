#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "core/variant.hpp"
#include "launch/signature.hpp"
#include "launch/target_device.hpp"

namespace warpfit::client {

/// One launch, with its arguments already checked.
struct LaunchCall {
    void* stream;
    Launch launch;
    const Signature& signature;
    Arguments arguments;
    std::span<const std::size_t> variable_bytes;  ///< Empty if the signature is plain.
};

/// A compiled variant, which is loaded into each context on its first launch there.
class ServedVariant {
public:
    virtual ~ServedVariant() = default;
    /// Safe across threads. Throws InputError on a device of another class, and Failure.
    virtual void launch(const LaunchCall& call) = 0;
};

std::unique_ptr<ServedVariant> gpu_variant(Variant variant, const TargetDevice& device);
std::unique_ptr<ServedVariant> opencl_variant(Variant variant, const TargetDevice& device);

/// Throws InputError unless a launch's device is of the class for which its kernel was resolved.
void require_class(const DeviceClass& found, const TargetDevice& resolved);

}  // namespace warpfit::client
