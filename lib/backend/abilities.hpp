#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/error.hpp"

/// What only some devices can do.
namespace warpfit {

/// Queues launches on the device's stream.
using Launches = std::function<void()>;

class AddressMapper {
public:
    static constexpr const char* purpose = "replaying a capture";
    virtual ~AddressMapper() = default;
    /// Puts device memory at a chosen address, for as long as the device is open.
    virtual void map(std::uint64_t address, std::size_t bytes) = 0;
};

class GraphBuilder {
public:
    static constexpr const char* purpose = "a graph with a conditional node";
    virtual ~GraphBuilder() = default;
    /// Records launches as a graph, and returns what queues it. `before` is given the handle of the
    /// condition, and returns the first launches, one of which sets it to choose a branch.
    virtual Launches branching_graph(const std::function<Launches(std::uint64_t)>& before,
                                     const Launches& then, const Launches& otherwise) = 0;
};

class CounterReader {
public:
    static constexpr const char* purpose = "reading hardware counters";
    virtual ~CounterReader() = default;
    /// The counters of the one kernel that `launch` queues, by the names of Trial::metrics.
    virtual std::map<std::string, double> count(const Launches& launch) = 0;
};

class EnergyMeter {
public:
    static constexpr const char* purpose = "measuring energy";
    virtual ~EnergyMeter() = default;
    /// What the whole board has used since some moment. It advances in steps of 10 to 100 ms.
    virtual double energy_uj() = 0;
};

/// Each is null on a device that lacks it.
struct Abilities {
    std::unique_ptr<AddressMapper> addresses;
    std::unique_ptr<GraphBuilder> graphs;
    std::unique_ptr<CounterReader> counters;
    std::unique_ptr<EnergyMeter> energy;
};

/// Throws a Failure that names the ability, if the device lacks it.
template <class Ability>
Ability& required(const std::unique_ptr<Ability>& ability) {
    if (!ability) {
        throw Failure(std::string(Ability::purpose) + " needs a CUDA device");
    }
    return *ability;
}

}  // namespace warpfit
