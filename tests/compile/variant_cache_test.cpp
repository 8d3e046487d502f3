#include "compile/variant_cache.hpp"

#include <gtest/gtest.h>

#include "base/files.hpp"
#include "support/places.hpp"

namespace warpfit {
namespace {

Compiled compiled_of(const std::string& binary) {
    return {.variant = Variant{.binary = binary, .symbol = "k", .hash = "hash"}};
}

TEST(VariantCache, AFileThatLostItsEndIsAMiss) {
    const testing::ScratchFolder folder;
    VariantCache cache(folder.path(), 1 << 20);
    cache.put("key", compiled_of("some\ncode"));
    EXPECT_EQ(cache.find("key").value().variant.value().binary, "some\ncode");
    const std::string whole = read_file(folder.path() / "key", 1 << 20);
    for (std::size_t kept = 0; kept < whole.size(); ++kept) {
        folder.write("key", whole.substr(0, kept));
        EXPECT_FALSE(cache.find("key")) << kept;
    }
}

TEST(VariantCache, AFailureIsNeverKept) {
    const testing::ScratchFolder folder;
    VariantCache cache(folder.path(), 1 << 20);
    cache.put("key", {.log = "error"});
    EXPECT_FALSE(cache.find("key"));
}

TEST(VariantCache, TheLeastRecentlyUsedVariantMakesRoom) {
    const testing::ScratchFolder folder;
    VariantCache cache(folder.path(), 25'000);
    const Compiled large = compiled_of(std::string(10'000, 'x'));
    for (const char* key : {"used", "unused"}) {
        cache.put(key, large);
        last_write_time(folder.path() / key,
                        std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
    }
    ASSERT_TRUE(cache.find("used"));
    cache.put("new", large);
    EXPECT_TRUE(cache.find("used") && cache.find("new"));
    EXPECT_FALSE(cache.find("unused"));
}

}  // namespace
}  // namespace warpfit
