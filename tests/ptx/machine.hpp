#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ptx_launch/variant.hpp"

namespace warpfit::ptx::testing {

using Words = std::vector<std::uint32_t>;

/// Something that runs PTX. A fault throws.
class Machine {
public:
    virtual ~Machine() = default;

    virtual std::uint64_t allocate(std::size_t words) = 0;
    virtual void write(std::uint64_t address, const Words& words) = 0;
    virtual Words read(std::uint64_t address, std::size_t words) = 0;

    /// Returns the module's number.
    virtual std::size_t load(const std::string& ptx) = 0;
    /// Loads a module whose results are taken as right.
    virtual std::size_t load_reference(const std::string& ptx) { return load(ptx); }
    virtual std::uint64_t variable(std::size_t module, const std::string& name) = 0;
    virtual void launch(std::size_t module, const std::string& symbol, const Extent& grid,
                        const Extent& block, const void** parameters) = 0;
};

/// Null if there is no NVIDIA GPU.
std::unique_ptr<Machine> first_gpu();

/// Interprets the integer instructions, calls and barriers of the random kernels on the CPU, so
/// that rewrites are run where there is no GPU. It shares only the parser with the code under test.
/// It also throws if a launch both stores to a word and loads it with `ld.global.nc`.
std::unique_ptr<Machine> simulator();

}  // namespace warpfit::ptx::testing
