#include <gmock/gmock.h>

#include <cstring>
#include <sstream>

#include "base/files.hpp"
#include "formats/any_spec.hpp"
#include "support/places.hpp"

namespace warpfit {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

const std::string sample = R"json({
"ConfigurationSpace": {
  "TuningParameters": [
    {"Name": "block_size_x", "Type": "int", "Values": "[32 * i for i in range(1, 5)]", "Default": 64},
    {"Name": "tile", "Type": "int", "Values": "[1, 2, 4]", "Default": 2}],
  "Conditions": [{"Parameters": ["tile"], "Expression": "block_size_x * tile <= 256"}]},
"KernelSpecification": {
  "Language": "CUDA", "KernelName": "img::add<float>", "KernelFile": "add.cu",
  "ProblemSize": [1000, 3], "GridDivX": ["block_size_x", "tile"],
  "GlobalSize": {"X": "4096"}, "LocalSize": {"X": "block_size_x", "Y": "1"},
  "Arguments": [
    {"Name": "y", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly",
     "Size": "ProblemSize[0] + max(tile)", "FillType": "Constant", "FillValue": 0},
    {"Name": "a", "Type": "int32", "MemoryType": "Scalar", "FillValue": 3}]}})json";

Launch default_launch(const Spec& spec) {
    return spec.rules.launch(spec.rules.bind(spec.sizes, spec.default_config, typical_device));
}

class T1 : public ::testing::Test {
protected:
    using Edits = std::vector<std::pair<std::string, std::string>>;

    T1() { folder.write("add.cu", "template <class T> __global__ void add(T* y, int a) {}"); }

    Spec load(const Edits& edits = {}, std::string text = sample) {
        for (const auto& [from, to] : edits) {
            text.replace(text.find(from), from.size(), to);
        }
        notes.str("");
        return load_any_spec(folder.write("t1.json", text), notes);
    }

    void expect_refused(const std::string& from, const std::string& to, const char* message) {
        EXPECT_THAT(([&] { load({{from, to}}); }),
                    ::testing::ThrowsMessage<InputError>(HasSubstr(message)));
    }

    testing::ScratchFolder folder;
    std::ostringstream notes;
};

TEST_F(T1, TheGridDividesTheProblemSizeAsInKernelTuner) {
    const Spec spec = load();
    EXPECT_EQ(notes.str(), "");
    EXPECT_EQ(spec.name, "img.add");
    EXPECT_EQ(spec.default_config, (Config{{"block_size_x", 64}, {"tile", 2}}));
    EXPECT_EQ(default_launch(spec), (Launch{.grid = {8, 3, 1}, .block = {64, 1, 1}}));
    EXPECT_THAT(spec.sources.at(Backend::cuda).options, Contains("-Dblock_size_y=1"));
    const auto values = spec.rules.bind(spec.sizes, spec.default_config, typical_device);
    EXPECT_EQ(std::get<ArrayArgument>(spec.arguments.at(0).what).count.integer(values), 1004);
    EXPECT_EQ(parse_spec(spec.files).hash, spec.hash);
}

TEST_F(T1, WithoutAProblemSizeGlobalSizeCountsBlocksOrThreads) {
    Edits edits = {{R"("ProblemSize": [1000, 3], "GridDivX": ["block_size_x", "tile"],)", ""},
                   {"ProblemSize[0]", "9"}};
    EXPECT_EQ(default_launch(load(edits)).grid.x, 4096);
    edits[0].second = R"("GlobalSizeType": "OpenCL",)";
    EXPECT_EQ(default_launch(load(edits)).grid.x, 64);
    edits[0].second = R"("GridDivX": ["tile"],)";
    load(edits);
    EXPECT_THAT(notes.str(), HasSubstr("KernelSpecification.GridDivX is not used"));
}

TEST_F(T1, ItsArgumentsFixTheSizeSoNoOtherHasALaunch) {
    const Spec spec = load();
    const Size other = {{"size_x", 2000}, {"size_y", 3}};
    EXPECT_EQ(spec.rules.function().try_launch(
                  spec.rules.bind(other, spec.default_config, typical_device)),
              std::nullopt);
}

TEST_F(T1, ADefaultThatBreaksAConditionIsMovedAndNamed) {
    const Spec spec = load({{"<= 256", "<= 64"}, {"\"Default\": 2", "\"Default\": 4"}});
    EXPECT_EQ(spec.default_config, (Config{{"block_size_x", 64}, {"tile", 1}}));
    EXPECT_THAT(notes.str(), HasSubstr("TuningParameters[1].Default gives no valid config"));
}

TEST_F(T1, AStringOfOptionsMayHoldNoneOrSeveral) {
    const Spec spec =
        load({{"\"Language\"", R"("CompilerOptions": ["", "-w -D A=1"], "Language")"}});
    EXPECT_THAT(spec.sources.at(Backend::cuda).options, ::testing::IsSupersetOf({"-w", "-DA=1"}));
}

TEST_F(T1, APrebuiltKernelGetsNoMacros) {
    folder.write("add.ptx", ".version 8.0");
    const Spec spec = load({{"add.cu", "add.ptx"}, {"range(1, 5)", "[2]"}, {"[1, 2, 4]", "[2]"}});
    EXPECT_THAT(spec.sources.at(Backend::cuda).options, ::testing::IsEmpty());
}

TEST_F(T1, NoArgumentsAreAFaultOfTheFile) {
    expect_refused("\"Arguments\"", R"("Arguments": [], "Unused")", "Arguments: the list is empty");
}

TEST_F(T1, WhatWarpfitCanDoWithoutIsNamed) {
    load({{"{", R"({"Budget": [], "Search": {"Name": "Random"}, )"},
          {"\"Language\"", R"("Profiling": true, "Language")"},
          {"\"FillValue\": 0", R"("FillValue": 0, "RandomSeed": 1)"}});
    for (const char* note : {"Budget is not used; use --budget", "Search is not used",
                             "Profiling is not used", "Arguments[0].RandomSeed is not used"}) {
        EXPECT_THAT(notes.str(), HasSubstr(note));
    }
}

TEST_F(T1, WhatWarpfitLacksAndTheKernelNeedsIsRefusedByName) {
    expect_refused("CUDA", "Vulkan", "t1.json: KernelSpecification.Language: warpfit lacks Vulkan");
    expect_refused("\"Constant\"", "\"Script\"", "Arguments[0].FillType: warpfit lacks Script");
    expect_refused("\"Constant\"", "\"BinaryHDF\"", "warpfit lacks BinaryHDF");
    expect_refused("int32", "custom", "Arguments[1].Type: warpfit lacks T1's custom types");
    expect_refused("\"Size\"", R"("MemType": "Texture", "Size")", "warpfit lacks Texture");
    expect_refused("\"Scalar\"", "\"Symbol\"",
                   "\"a\" is in constant memory, but add.cu declares no");
    expect_refused("1000", "\"tile * 4\"", "ProblemSize[0]: warpfit lacks problem sizes");
    expect_refused("* tile <=", "* tiel <=", "Conditions[0].Expression: unknown name \"tiel\"");
    expect_refused("add.cu", "gone.cu", "KernelFile: there is no file \"gone.cu\"");
    expect_refused("<= 256", "< 0", "the space is empty");
    folder.write("grid.cu", "int blocks = grid_size_x;");
    expect_refused("add.cu", "grid.cu", "warpfit lacks Kernel Tuner's macro grid_size_x");
}

TEST_F(T1, RawDataAndGeneratedReferencesBecomeNpyFiles) {
    const std::string raw(4016, '\r');
    folder.write("y.bin", raw);
    const Spec spec =
        load({{"\"Constant\"", R"("BinaryRaw", "DataSource": "y.bin")"},
              {"\"Arguments\"", R"("ReferenceArguments": [{"Name": "r", "TargetName": "y",
                  "FillType": "Generator", "DataSource": "2 * i + 3", "ValidationThreshold": 0.5}],
                  "Arguments")"}});
    const auto& array = std::get<ArrayArgument>(spec.arguments.at(0).what);
    EXPECT_EQ(spec.files.files.at(std::get<FileFill>(array.fill).file).substr(128), raw);
    const std::string& reference = spec.files.files.at(array.reference.value_or(""));
    EXPECT_THAT(reference, HasSubstr("'descr': '<f4', 'fortran_order': False, 'shape': (1004,)"));
    float last = 0;
    std::memcpy(&last, reference.data() + reference.size() - sizeof last, sizeof last);
    EXPECT_EQ(last, 2009);
    EXPECT_EQ(array.tolerance.absolute, 0.5);
}

// Their kernels are not part of the reference data, so their variables alone stand in for each.
TEST_F(T1, OtherToolsOwnSpecsTranslate) {
    const auto specs = testing::reference_data("formats/t1");
    if (!specs) {
        GTEST_SKIP() << "the reference data is not here";
    }
    const auto translated = [&](const std::string& name, const char* kernel, const Edits& edits) {
        folder.write(kernel, "__constant__ float d_filter[1], shifts[1];");
        return load(edits, read_file(*specs / (name + ".json"), max_spec_bytes));
    };
    const auto grid = [&](const std::string& name, const char* kernel, const Edits& edits = {}) {
        return default_launch(translated(name, kernel, edits)).grid;
    };
    folder.write("ArgumentData.bin", std::string(4 << 20, '\0'));
    EXPECT_EQ(grid("KernelTuningCudaScript", "CudaKernel.cu"), (Dim3{8192, 1, 1}));
    EXPECT_EQ(grid("CoulombSum3dCudaScript", "CoulombSum3d.cu").z, 256);
    EXPECT_EQ(grid("convolution_milo", "convolution_milo.cu"), (Dim3{256, 256, 1}));
    EXPECT_EQ(grid("test_T1_input", "convolution.cu"), (Dim3{256, 256, 1}));
    // Its defaults break its conditions; the nearest valid config has tiles of 2 by 2.
    EXPECT_EQ(grid("dedispersion_milo", "dedisp_milo/dedispersion.cu.hip"), (Dim3{782, 32, 1}));
    EXPECT_EQ(grid("hotspot_milo", "hotspot_milo.cu").y, 4096);
    // This file's block is made of parameters that it does not have.
    EXPECT_THAT([&] { grid("gemm_milo", "gemm_milo/common.opencl"); },
                ::testing::ThrowsMessage<InputError>(
                    HasSubstr("LocalSize.X: unknown name \"block_size_x\"")));
    const Edits mended = {{"block_size_x", "MDIMC"}, {"block_size_y", "NDIMC"}};
    EXPECT_EQ(grid("gemm_milo", "gemm_milo/common.opencl", mended).x, 64);
}

}  // namespace
}  // namespace warpfit
