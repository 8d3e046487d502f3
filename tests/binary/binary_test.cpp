#include "binary/binary.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "fixtures.hpp"

namespace warpfit {
namespace {

using testing::binary_fixture;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string tile = "_ZN3img4tileILi1000EEEvPf";

std::vector<CompiledKernel> kernels_of(const std::string& fixture) {
    return read_binary(binary_fixture(fixture), fixture).kernels;
}

CompiledKernel named(const std::vector<CompiledKernel>& kernels, const std::string& symbol) {
    return kernels.at(std::ranges::find(kernels, symbol, &CompiledKernel::symbol) -
                      kernels.begin());
}

std::set<std::string> targets(const std::vector<CompiledKernel>& kernels) {
    std::set<std::string> found;
    for (const CompiledKernel& kernel : kernels) {
        found.insert(kernel.target);
    }
    return found;
}

TEST(Cubin, ItsResourcesAreThoseThatPtxasPrinted) {
    const auto from_cubin = kernels_of("sm_90a.cubin");
    const auto from_log = kernels_of("ptxas.txt");
    ASSERT_EQ(from_cubin.size(), 6);
    ASSERT_EQ(from_log.size(), 6);
    for (const CompiledKernel& logged : from_log) {
        CompiledKernel read = named(from_cubin, logged.symbol);
        read.resources.max_threads = 0;
        read.resources.required_cluster = {0, 0, 0};
        EXPECT_EQ(read.resources, logged.resources) << logged.symbol;
        EXPECT_EQ(read.target, logged.target);
    }
    EXPECT_GT(named(from_cubin, "spills").resources.spill_bytes, 0);
}

TEST(Cubin, ItTellsWhatTheSourceDeclared) {
    const auto kernels = kernels_of("sm_90a.cubin");
    EXPECT_EQ(named(kernels, tile).resources.static_shared, 4000);
    EXPECT_EQ(named(kernels, tile).resources.max_threads, 256);
    EXPECT_EQ(named(kernels, tile).resources.barriers, 4);
    EXPECT_EQ(named(kernels, "clustered").resources.required_cluster, (Dim3{2, 1, 1}));
    EXPECT_THAT(named(kernels, "plain").parameter_bytes, ElementsAre(8, 4, 8, 1));
    EXPECT_THAT(named(kernels, "large_parameter").parameter_bytes, ElementsAre(8, 5000));
}

TEST(Fatbin, BothCompressionsUnpackAndPtxBesideMachineCodeIsLeftOut) {
    for (const char* name : {"lz4.fatbin", "zstd.fatbin"}) {
        const Binary found = read_binary(binary_fixture(name), name);
        EXPECT_EQ(found.kernels.size(), 10);
        EXPECT_THAT(targets(found.kernels), ElementsAre("sm_80", "sm_86"));
        EXPECT_EQ(named(found.kernels, tile).resources.static_shared, 4000);
        EXPECT_TRUE(found.ptx.empty());
    }
}

TEST(Fatbin, UnpackingPastTheLimitIsRefused) {
    EXPECT_THAT([] { read_binary(binary_fixture("zstd.fatbin"), "upload", 1000); },
                ThrowsMessage<InputError>(HasSubstr("upload: its device code unpacks to more")));
}

TEST(CodeObject, AgprsAreCountedApartFromVgprs) {
    const auto kernels = kernels_of("gfx90a.hsaco");
    const KernelResources resources = named(kernels, tile).resources;
    EXPECT_THAT(targets(kernels), ElementsAre("gfx90a:xnack-"));
    EXPECT_EQ(resources.registers, 72);
    EXPECT_EQ(resources.agprs, 16);
    EXPECT_EQ(resources.static_shared, 4000);
    EXPECT_EQ(resources.max_threads, 256);
    EXPECT_FALSE(resources.cu_mode);
    EXPECT_THAT(named(kernels, "plain").parameter_bytes, ElementsAre(8, 4, 8));
}

TEST(CodeObject, ACurrentCompilersAgprsAreReadAndItsGenericTargetRunsOnItsFamily) {
    const auto kernels = kernels_of("agprs_generic.hsaco");
    const auto counts = [&](const char* symbol) {
        const KernelResources resources = named(kernels, symbol).resources;
        return std::pair(resources.registers, resources.agprs);
    };
    EXPECT_EQ(counts("v70_a0"), std::pair(70, 0));
    EXPECT_EQ(counts("v70_a13"), std::pair(72, 13));  // AGPRs start at a multiple of four.
    EXPECT_EQ(counts("v12_a256"), std::pair(12, 256));
    EXPECT_EQ(counts("v256_a256"), std::pair(256, 256));
    EXPECT_EQ(kernels_for(kernels, "gfx950").size(), 4);
    EXPECT_TRUE(kernels_for(kernels, "gfx90a").empty());
    const std::vector<CompiledKernel> both = {{"k", "gfx1151"}, {"k", "gfx11-generic"}};
    EXPECT_THAT(targets(kernels_for(both, "gfx1151")), ElementsAre("gfx1151"));
    EXPECT_THAT(targets(kernels_for(both, "gfx1103")), ElementsAre("gfx11-generic"));
}

TEST(CodeObject, WaveSizeAndCuModeAreFound) {
    const KernelResources chosen = named(kernels_of("gfx1030_cu_wave64.hsaco"), tile).resources;
    EXPECT_EQ(chosen.wave_size, 64);
    EXPECT_TRUE(chosen.cu_mode);
    const auto by_default = named(kernels_for(kernels_of("hip_host.elf"), "gfx1100"), tile);
    EXPECT_EQ(by_default.resources.wave_size, 32);
    EXPECT_FALSE(by_default.resources.cu_mode);
}

TEST(OffloadBundle, ItIsReadCompressedInAnObjectAndInAnArchive) {
    const std::string object = binary_fixture("hip_host.elf");
    for (const std::string& bytes :
         {binary_fixture("compressed.hipfb"), object, testing::archive_of(object)}) {
        const auto kernels = read_binary(bytes, "bundle").kernels;
        EXPECT_EQ(kernels.size(), 4);
        EXPECT_THAT(targets(kernels), ElementsAre("gfx1100", "gfx90a:xnack-"));
    }
}

TEST(PtxasLog, ABuildToolsPrefixesAndWindowsLineEndsChangeNothing) {
    const std::string clean = binary_fixture("ptxas.txt");
    std::string pasted = "\xef\xbb\xbf";
    for (const auto line : split(clean, '\n')) {
        pasted += "1>  " + std::string(line) + "\r\n";
    }
    const auto kernels = read_binary(pasted, "log").kernels;
    for (const CompiledKernel& expected : kernels_of("ptxas.txt")) {
        EXPECT_EQ(named(kernels, expected.symbol).resources, expected.resources);
    }
}

TEST(PtxasLog, NoBreakSpacesAreSpaces) {
    const auto kernels = read_binary("Used 72 registers,\u00a0512\u00a0bytes smem", "log").kernels;
    EXPECT_EQ(kernels.at(0).resources.static_shared, 512);
}

TEST(PtxasLog, OneLineIsEnough) {
    const auto kernels = read_binary("Used 72 registers, 512 bytes smem", "log").kernels;
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_EQ(kernels[0].resources, (KernelResources{.registers = 72, .static_shared = 512}));
    EXPECT_EQ(kernels[0].target, "");
}

TEST(Targets, ADeviceLoadsTheLatestMachineCodeThatItRuns) {
    const auto kernels = kernels_of("zstd.fatbin");
    EXPECT_THAT(targets(kernels_for(kernels, "sm_80")), ElementsAre("sm_80"));
    EXPECT_THAT(targets(kernels_for(kernels, "sm_89")), ElementsAre("sm_86"));
    EXPECT_TRUE(kernels_for(kernels, "sm_90").empty());
    EXPECT_TRUE(runs_on("sm_100", "sm_103"));
    EXPECT_FALSE(runs_on("sm_100a", "sm_103"));
    EXPECT_TRUE(runs_on("gfx90a:xnack-", "gfx90a"));
    EXPECT_FALSE(runs_on("gfx90a", "gfx908"));
}

TEST(Names, OnlyMangledOnesAreDemangled) {
    EXPECT_EQ(demangle(tile), "void img::tile<1000>(float*)");
    EXPECT_EQ(demangle("f"), "f");
    EXPECT_EQ(demangle("_Z9"), "_Z9");
}

}  // namespace
}  // namespace warpfit
