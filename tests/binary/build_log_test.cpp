#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "base/text.hpp"
#include "binary/binary.hpp"
#include "fixtures.hpp"

namespace warpfit {
namespace {

using testing::binary_fixture;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using LoggedKernels = std::map<std::pair<std::string, std::string>, CompiledKernel>;

LoggedKernels by_symbol_and_target(const std::vector<CompiledKernel>& kernels) {
    LoggedKernels found;
    for (const CompiledKernel& kernel : kernels) {
        EXPECT_TRUE(found.try_emplace({kernel.symbol, kernel.target}, kernel).second);
    }
    return found;
}

/// The lines of a fixture for which `keep` holds.
std::string filtered_log(const std::string& fixture, bool (*keep)(std::string_view)) {
    const std::string log = binary_fixture(fixture);
    std::string kept;
    for (const std::string_view line : split(log, '\n')) {
        kept += keep(line) ? std::string(line) + '\n' : "";
    }
    return kept;
}

/// ptxas.txt as the reports of compilers that each have one kernel, line by line.
std::vector<std::vector<std::string>> reports_of_single_kernels() {
    const std::string log = binary_fixture("ptxas.txt");
    std::vector<std::vector<std::string>> reports;
    for (const std::string_view line : split(log, '\n')) {
        if (line.find("Compiling entry") != line.npos) {
            reports.emplace_back();
        }
        if (!reports.empty()) {
            reports.back().emplace_back(line);
        }
    }
    return reports;
}

TEST(BuildLog, NvlinksFiguresAreThoseOfTheLinkedCode) {
    const auto logged = by_symbol_and_target(read_log(binary_fixture("nvlink.txt")).kernels);
    const auto linked = read_binary(binary_fixture("linked.fatbin"), "linked").kernels;
    ASSERT_EQ(linked.size(), 4);
    ASSERT_EQ(logged.size(), 4);
    for (CompiledKernel kernel : linked) {
        const CompiledKernel& read = logged.at({kernel.symbol, kernel.target});
        // Only the code shows who calls the function that spills. The log's 548 bytes include the
        // 124 registers that the function saves for its caller, which the code does not mark.
        EXPECT_EQ(std::exchange(kernel.resources.spill_bytes, 0),
                  kernel.symbol == "caller" ? 52 : 0);
        kernel.resources.max_threads = 0;
        EXPECT_EQ(read.resources, kernel.resources) << kernel.symbol << " on " << kernel.target;
        EXPECT_FALSE(read.unlinked);
        EXPECT_EQ(read.spills_unknown, kernel.symbol == "caller");
    }
    EXPECT_EQ(logged.at({"caller", "sm_90"}).resources.registers, 255);
}

TEST(BuildLog, WithoutNvlinksLinesSeparateCompilationIsRecognized) {
    const Binary found = read_log(filtered_log(
        "nvlink.txt", [](std::string_view line) { return !line.starts_with("nvlink"); }));
    ASSERT_EQ(found.kernels.size(), 4);
    EXPECT_TRUE(std::ranges::all_of(found.kernels, &CompiledKernel::unlinked));
    EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("heavy(float const volatile*, int) spills")));

    const std::string whole_program = binary_fixture("ptxas.txt");
    EXPECT_FALSE(read_log(whole_program).kernels.at(0).unlinked);
    EXPECT_TRUE(read_log("nvcc -rdc=true -c k.cu\n" + whole_program).kernels.at(0).unlinked);
}

TEST(BuildLog, AWarningGoesToItsKernelOnItsTarget) {
    for (const CompiledKernel& kernel : read_log(binary_fixture("nvlink.txt")).kernels) {
        if (kernel.symbol == "_Z5alonePf" && kernel.target == "sm_89") {
            EXPECT_THAT(kernel.warnings, ElementsAre(HasSubstr(".minnctapersm will be ignored")));
        } else {
            EXPECT_THAT(kernel.warnings, ElementsAre()) << kernel.symbol << kernel.target;
        }
    }
    EXPECT_THAT(read_log("ptxas k.ptx, line 31; warning : .maxnreg is ignored\r\n").warnings,
                ElementsAre("ptxas warning: .maxnreg is ignored"));
}

TEST(BuildLog, MixedLinesGiveTheTrueFiguresOrLargerOnesAndAWarning) {
    const auto truth = by_symbol_and_target(read_log(binary_fixture("ptxas.txt")).kernels);
    std::mt19937 random(4);
    std::map<bool, int> by_doubt;
    for (int round = 0; round < 300; ++round) {
        auto reports = reports_of_single_kernels();
        std::ranges::shuffle(reports, random);
        std::string log;
        while (!reports.empty()) {
            const std::size_t jobs = std::min<std::size_t>(reports.size(), 1 + round % 4);
            const auto report = reports.begin() + random() % jobs;
            log += report->front() + '\n';
            report->erase(report->begin());
            if (report->empty()) {
                reports.erase(report);
            }
        }
        const Binary found = read_log(log);
        ASSERT_EQ(found.kernels.size(), truth.size()) << log;
        for (const CompiledKernel& kernel : found.kernels) {
            const KernelResources& read = kernel.resources;
            const KernelResources& real = truth.at({kernel.symbol, kernel.target}).resources;
            ++by_doubt[!kernel.warnings.empty()];
            ASSERT_TRUE(read == real || !kernel.warnings.empty()) << log;
            ASSERT_TRUE(read.registers >= real.registers && read.spill_bytes >= real.spill_bytes &&
                        read.static_shared >= real.static_shared && read.barriers >= real.barriers)
                << log;
        }
    }
    EXPECT_GT(by_doubt[true], 300);
    EXPECT_GT(by_doubt[false], 300);
}

TEST(BuildLog, WhereverItIsCutAKernelThatSpillsNeverReadsAsOneThatDoesNot) {
    const std::string log = fmt::format("{}\n", fmt::join(reports_of_single_kernels().at(3), "\n"));
    ASSERT_THAT(log, HasSubstr("80 bytes spill stores"));
    const std::size_t named = log.find("spills'") + 1;
    for (std::size_t cut = 0; cut < log.size(); ++cut) {
        const Binary start = read_log(log.substr(0, cut));
        EXPECT_EQ(start.kernels.size() + start.cut_short.size(), cut >= named ? 1 : 0) << cut;
        // A cut inside a number cannot be seen from the end alone, so the end starts with a line.
        const Binary end = read_log(log.substr(log.rfind('\n', cut) + 1));
        for (const Binary& part : {start, end}) {
            for (const CompiledKernel& kernel : part.kernels) {
                EXPECT_TRUE(kernel.resources.spill_bytes == 80 || kernel.spills_unknown) << cut;
                EXPECT_EQ(kernel.resources.registers, 24) << cut;
            }
        }
    }
}

TEST(BuildLog, ALostLineCostsOnlyItsOwnKernel) {
    const Binary found = read_log(filtered_log(
        "ptxas.txt", [](std::string_view line) { return line.find("Used 18") == line.npos; }));
    const auto truth = by_symbol_and_target(read_log(binary_fixture("ptxas.txt")).kernels);
    ASSERT_EQ(found.cut_short.size(), 1);
    EXPECT_THAT(found.cut_short[0].symbol, HasSubstr("tile"));
    ASSERT_EQ(found.kernels.size(), 5);
    for (const CompiledKernel& kernel : found.kernels) {
        EXPECT_EQ(kernel.resources, truth.at({kernel.symbol, kernel.target}).resources);
    }
}

}  // namespace
}  // namespace warpfit
