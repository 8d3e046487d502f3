#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "ptx/kernel.hpp"

namespace warpfit::ptx::testing {

/// Skips its tests unless `nvcc` and `ptxas` are on PATH.
class WithToolkit : public ::testing::Test {
protected:
    void SetUp() override;
};

/// What nvcc makes of a CUDA file for sm_75. Throws with nvcc's log if it fails.
std::string ptx_of_file(const std::filesystem::path& source,
                        const std::vector<std::string>& options = {});
std::string ptx_of_source(const std::string& source);

/// The cubin. Throws with ptxas's log if it fails.
std::string assemble(const std::string& ptx, const std::vector<std::string>& options = {},
                     const std::string& architecture = "sm_90");

/// A cubin's sections by name, without those that describe the PTX's text to a debugger.
std::map<std::string, std::string> sections_of(const std::string& cubin);

/// A module whose kernel `k` has two pointers and an integer as parameters, which it loads into
/// `%out`, `%in` and `%n`; `%t` is `%tid.x`. `%r<10>`, `%rd<10>` and `%p<10>` are free.
std::string module_with(const std::string& body, const std::string& before = "",
                        const std::string& directives = "");
Kernel kernel_with(const std::string& body, const std::string& before = "",
                   const std::string& directives = "");

}  // namespace warpfit::ptx::testing
