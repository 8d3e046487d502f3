// A seeded fuzzer of the readers, and of all that is done with what they read. For a long run, set
// WARPFIT_FUZZ_ROUNDS and WARPFIT_FUZZ_SEED in a build with sanitizers.
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>

#include "base/error.hpp"
#include "binary/fixtures.hpp"
#include "calculator/calculator_json.hpp"

namespace warpfit {
namespace {

using testing::binary_fixture;

constexpr std::array binaries = {"sm_90a.cubin", "lz4.fatbin",       "zstd.fatbin",
                                 "gfx90a.hsaco", "compressed.hipfb", "gfx1030_cu_wave64.hsaco",
                                 "hip_host.elf"};

unsigned setting(const char* name, unsigned otherwise) {
    const std::string text = environment_variable(name);
    return text.empty() ? otherwise : std::stoul(text);
}

/// False if the bytes are refused; anything but an InputError fails the test.
bool is_answered(const std::string& text) {
    // A string's spare capacity would hide a read past its end from the sanitizer.
    const std::vector<char> exact(text.begin(), text.end());
    const std::string_view bytes(exact.data(), exact.size());
    try {
        const Binary binary = read_binary(bytes, "damaged");
        const calculator::Question question{.sm_count = 8, .has_grid = true};
        const calculator::Answer answer = calculator::answer(question, binary);
        device_code_of(bytes, answer.entries.front().kernel);
        read_ptx(bytes, "damaged");
        return !dump_json(calculator::answer_json(question, answer, 1)).empty();
    } catch (const InputError&) {
        return false;
    }
}

void damage(std::string& bytes, std::mt19937_64& random) {
    constexpr std::array<std::uint64_t, 8> extremes = {
        0, 1, 0x7f, 0xffff, 0x7fffffff, 0x80000000, ~std::uint64_t{0} >> 1, ~std::uint64_t{0}};
    // Headers are at the start of a file, and section tables at its end.
    const std::size_t reach = random() % 2 == 0 ? bytes.size() : bytes.size() >> (random() % 8);
    const std::size_t depth = random() % std::max<std::size_t>(reach, 1);
    const std::size_t at = random() % 2 == 0 ? depth : bytes.size() - 1 - depth;
    const std::size_t width = std::size_t{1} << (random() % 4);
    const std::size_t start = at / width * width;
    const std::size_t length = std::min(width, bytes.size() - start);
    switch (random() % 8) {
        case 0:
            bytes.insert(at, "2147483647", 1 + random() % 10);
            break;
        case 1:
            bytes.replace(start, length, bytes.substr(random() % bytes.size(), length));
            break;
        case 2:
        case 3:
        case 4:
            std::memcpy(&bytes[start], &extremes.at(random() % extremes.size()), length);
            break;
        default:
            bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 8)));
    }
}

TEST(DamagedFiles, EachIsAnsweredOrRefusedAndNoneCrashes) {
    std::vector<std::string> seeds = {binary_fixture("ptxas.txt"), binary_fixture("nvlink.txt"),
                                      testing::archive_of(binary_fixture("hip_host.elf"))};
    for (const char* name : binaries) {
        seeds.push_back(binary_fixture(name));
    }
    std::mt19937_64 random(setting("WARPFIT_FUZZ_SEED", 1));
    const unsigned rounds = setting("WARPFIT_FUZZ_ROUNDS", 1500);
    unsigned answered = 0;
    for (unsigned round = 0; round < rounds; ++round) {
        std::string bytes = seeds[round % seeds.size()];
        for (std::uint64_t count = 1 + random() % 6; count > 0; --count) {
            damage(bytes, random);
        }
        ASSERT_NO_THROW(answered += is_answered(bytes) ? 1 : 0) << "in round " << round;
    }
    EXPECT_GT(answered, rounds / 10);
    EXPECT_GT(rounds - answered, rounds / 10);
}

TEST(DamagedFiles, ABinaryThatIsCutShortIsRefused) {
    for (const char* name : binaries) {
        const std::string whole = binary_fixture(name);
        EXPECT_TRUE(is_answered(whole)) << name;
        // A cubin ends in program headers, which tell nothing that we report.
        for (std::size_t size = 0; size < whole.size() * 9 / 10; size += 1 + size / 16) {
            ASSERT_FALSE(is_answered(whole.substr(0, size))) << name << " at " << size;
        }
    }
}

}  // namespace
}  // namespace warpfit
