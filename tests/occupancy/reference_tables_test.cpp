#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "occupancy/occupancy.hpp"
#include "support/places.hpp"

namespace warpfit {
namespace {

struct Row {
    std::string text;
    const Architecture* arch = nullptr;
    std::map<std::string, int> numbers;

    int operator[](const std::string& column) const { return numbers.at(column); }
};

/// A whole table of the reference data where that is present, and else our sample of it.
std::vector<Row> read_table(const std::string& name) {
    std::ifstream file(
        testing::reference_data("occupancy/" + name).value_or("tests/fixtures/occupancy/" + name));
    std::string heading;
    std::getline(file, heading);
    const auto columns = split(trim(heading), ',');
    std::vector<Row> rows;
    for (std::string line; std::getline(file, line);) {
        const auto cells = split(trim(line), ',');
        Row row{.text = line, .arch = &parse_architecture(cells[0])};
        for (std::size_t index = 1; index < cells.size(); ++index) {
            row.numbers[std::string(columns[index])] = std::stoi(std::string(cells[index]));
        }
        rows.push_back(row);
    }
    EXPECT_GE(rows.size(), 100) << name;
    return rows;
}

KernelResources nvidia_kernel(const Row& row) {
    return {.registers = row["registers"],
            .static_shared = row["static_shared"],
            .barriers = row["barriers"]};
}

TEST(ReferenceTables, EveryAnswerOfAnH200sDriverIsMatched) {
    for (const Row& row : read_table("sm90_driver.csv")) {
        const Launch launch{.block = {row["block_size"]},
                            .shared_bytes = row["dynamic_shared"],
                            .carveout_percent = row["carveout_percent"]};
        const auto found =
            occupancy(*row.arch, nvidia_kernel(row), launch, row["max_dynamic_shared"]);
        ASSERT_EQ(found.blocks_per_sm, row["blocks_per_sm"]) << row.text;
    }
}

TEST(ReferenceTables, EveryAnswerOfNvidiasCalculatorIsMatched) {
    for (const Row& row : read_table("nvidia_calculator.csv")) {
        const auto found = occupancy(*row.arch, nvidia_kernel(row), {.block = {row["block_size"]}});
        ASSERT_EQ(found.blocks_per_sm, row["blocks_per_sm"]) << row.text;
    }
}

TEST(ReferenceTables, LlvmsWavesPerSimdAreMatchedAndBoundTheWholeWorkgroups) {
    for (const std::string name : {"amd_llvm19.csv", "amd_llvm19_cu_mode.csv", "amd_llvm22.csv"}) {
        for (const Row& row : read_table(name)) {
            const KernelResources kernel{.registers = row["vgprs"],
                                         .static_shared = row["lds_bytes"],
                                         .sgprs = row["sgprs"],
                                         .agprs = row["agprs"],
                                         .wave_size = row["wave_size"],
                                         .cu_mode = name.ends_with("cu_mode.csv")};
            const Launch launch{.block = {row["workgroup_size"]}};
            ASSERT_EQ(waves_per_simd(*row.arch, kernel, launch), row["waves_per_simd"]) << row.text;
            ASSERT_LE(occupancy(*row.arch, kernel, launch).warps_per_sm,
                      row["waves_per_simd"] * schedulers_per_sm)
                << row.text;
        }
    }
}

}  // namespace
}  // namespace warpfit
