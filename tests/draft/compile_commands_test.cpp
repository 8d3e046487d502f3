#include "draft/compile_commands.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/places.hpp"

namespace warpfit::testing {
namespace {

using draft::read_compile_commands;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(CompileCommands, ACommandGivesWhatChangesTheDeviceCode) {
    const ScratchFolder project;
    const std::string root = project.path();
    project.write("build/includes.rsp", "-I\"" + root + "/include\" -isystem /opt/sdk\n");
    project.write("build/compile_commands.json", R"([
        {"directory": ".", "file": "../other.cu", "command": "nvcc -DOTHER -c ../other.cu"},
        {"directory": ".", "file": "../src/k.cu", "command":
         "nvcc -forward-unknown-to-host-compiler -DNAME=\\\"a\\\" -D N=2 --options-file includes.rsp -O3 -std=gnu++17 \"--generate-code=arch=compute_75,code=[sm_75]\" -Xcompiler -DHOST --use_fast_math -include pre.h -MD -MT k.o -x cu -c ../src/k.cu -o k.o"}])");
    const auto found = read_compile_commands(root + "/build", root + "/src/k.cu");
    EXPECT_THAT(found.options, ElementsAre("-DNAME=\"a\"", "-DN=2", "-I" + root + "/include",
                                           "-isystem /opt/sdk", "-std=c++17", "--use_fast_math"));
    EXPECT_THAT(found.notes, ElementsAre(HasSubstr("-include=pre.h was left out")));
}

TEST(CompileCommands, AHeaderTakesTheOptionsOfTheNearestSource) {
    const ScratchFolder project;
    project.write("compile_commands.json", R"([
        {"directory": ".", "file": "a/a.cu", "arguments": ["nvcc", "-DA"]},
        {"directory": ".", "file": "b/host.cpp", "arguments": ["c++", "-DHOST"]},
        {"directory": ".", "file": "b/b.cu", "arguments": ["nvcc", "-DB"]}])");
    const auto found = read_compile_commands(project.path(), project.path() / "b/k.cuh");
    EXPECT_THAT(found.options, ElementsAre("-DB"));
    EXPECT_THAT(found.notes, ElementsAre(HasSubstr("those of b/b.cu")));
    EXPECT_THAT(read_compile_commands(project.path(), "k.cl").notes,
                ElementsAre(HasSubstr("no options were taken")));
}

TEST(CompileCommands, ABadDatabaseIsRefusedByName) {
    const ScratchFolder project;
    const auto refusal = [&] {
        try {
            read_compile_commands(project.path(), project.path() / "k.cu");
        } catch (const InputError& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    EXPECT_THAT(refusal(), HasSubstr("CMAKE_EXPORT_COMPILE_COMMANDS"));
    for (const char* text : {"", "{}", "[1]", R"([{"directory": ".", "file": "k.cu"}])"}) {
        project.write("compile_commands.json", text);
        EXPECT_THAT(refusal(), HasSubstr("compile_commands.json: it is no compilation database"));
    }
    project.write("loop", "@loop");
    project.write("compile_commands.json",
                  R"([{"directory": ".", "file": "k.cu", "command": "cc @loop"}])");
    EXPECT_THAT(refusal(), HasSubstr("in a circle"));
}

}  // namespace
}  // namespace warpfit::testing
