#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hooks/driver_calls.hpp"
#include "replay/replay.hpp"
#include "wire.hpp"

namespace warpfit::inject {

/// A launch at which the program has stopped, to be run again and again with variants of its
/// kernel. No other thread may use the device meanwhile.
class HeldLaunch {
public:
    HeldLaunch(const LaunchCall& launch, std::string symbol);

    const std::vector<std::string>& parameters() const { return parameters_; }
    /// Carries out any wire::Call but `go_on`, and returns its results.
    wire::Message answer(wire::Call call, wire::Message& arguments);

private:
    wire::Message save(const wire::Tolerance& tolerance, const std::vector<std::string>& variables);
    std::size_t load(const std::string& cubin);
    wire::FunctionFacts describe(CUfunction function, int threads) const;
    void queue(CUfunction function, const wire::Shape& shape, std::vector<std::string>& parameters);
    std::vector<double> run(CUfunction function, const wire::Shape& shape,
                            std::vector<std::string> parameters, std::size_t count);

    std::string symbol_;
    wire::Shape shape_;
    std::vector<std::string> parameters_;
    CUmodule module_;
    std::vector<CUfunction> functions_;
    std::optional<Replay> replay_;
};

}  // namespace warpfit::inject
