#pragma once

#include <warpfit/client.h>

#include <span>
#include <string>
#include <vector>

#include "select/selector.hpp"

namespace warpfit::client {

using Arguments = std::span<const warpfit_argument>;

/// A launch's arguments as the variant takes them.
struct BoundArguments {
    std::vector<warpfit_argument> arguments;  ///< One for each of the caller's.
    std::vector<std::size_t> variable_bytes;  ///< For each; how much an array variable receives.
    std::vector<std::string> storage;
};

/// What one version of a kernel takes.
class Signature {
public:
    explicit Signature(const Selector& selector);

    /// With OpenCL's local argument, which callers leave out.
    const std::vector<ArgumentShape>& shapes() const noexcept { return shapes_; }
    /// Whether the caller's arguments go to the kernel as they are.
    bool is_plain() const noexcept { return plain_; }

    /// Throws InputError that names the first argument of the wrong kind or size.
    void check(Arguments arguments) const;

    /// Works out what depends on the size and on the config, which the caller cannot know.
    BoundArguments bind(Arguments arguments, const Size& size, const Config& config) const;

private:
    struct Passed {
        ArgumentShape shape;
        std::uint32_t kind;
        std::uint32_t bytes;
    };

    std::string kernel_;
    LaunchRules rules_;
    DeviceFacts facts_;
    std::vector<ArgumentShape> shapes_;
    std::vector<Passed> passed_;
    bool plain_ = true;
};

}  // namespace warpfit::client
