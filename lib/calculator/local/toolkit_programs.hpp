#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace warpfit::calculator {

/// A file that a program which we start can open, and of which nothing outlasts us.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view bytes = {});
    std::string path() const;
    std::string bytes() const;

private:
    Descriptor file_;
};

struct ProgramResult {
    bool succeeded = false;
    std::string output;  ///< What it wrote to the file that `-o` names.
    std::string log;
};

/// Runs `nvcc` or `ptxas` with a `-o` of its own. Nothing if the program is not installed.
std::optional<ProgramResult> run_toolkit_program(const std::string& name,
                                                 std::vector<std::string> arguments);

}  // namespace warpfit::calculator
