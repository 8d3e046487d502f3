#include "compile/compile_pool.hpp"

#include <gmock/gmock.h>

#include "support/real_workers.hpp"
#include "worker/devices.hpp"

namespace warpfit {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Every write to a file fails, which PoCL reports as a failed build and no probe of a disk shows.
constexpr const char* no_writes = "trap '' XFSZ; ulimit -f 0";

class Compiling : public testing::WithRealWorkers {
protected:
    Build build(const Config& wanted, const std::string& toolchain = "") {
        return CompilePool(spec, target_of(device), toolchain, {}, command).compile(wanted).get();
    }

    Spec spec = kernel("#if V == 2\n#error V is two\n#endif\nif (i < n) y[i] = V;", "[0, 1, 2]");
};

TEST_F(Compiling, ConfigsWithTheSameDefinesShareOneCompilation) {
    CompilePool pool(spec, target_of(device), "", {}, command);
    const auto small = pool.compile(config(64));
    const auto large = pool.compile(config(256));
    const auto other = pool.compile(config(64, 1));
    EXPECT_EQ(&small.get(), &large.get());
    EXPECT_NE(small.get().compiled.variant.value().hash, other.get().compiled.variant.value().hash);
}

TEST_F(Compiling, AVariantComesFromTheCacheUntilTheToolchainChanges) {
    const Build first = build(config(64));
    const Build again = build(config(64));
    EXPECT_GT(first.compile_ms, 0);
    EXPECT_EQ(again.compile_ms, 0);
    EXPECT_EQ(again.compiled.variant.value().binary, first.compiled.variant.value().binary);
    EXPECT_GT(build(config(64), "a newer driver").compile_ms, 0);
}

TEST_F(Compiling, ASourceThatIsWrongFailsWithItsOwnLog) {
    const Compiled compiled = build(config(64, 2)).compiled;
    EXPECT_FALSE(compiled.variant);
    EXPECT_THAT(compiled.log, HasSubstr("V is two"));
}

TEST_F(Compiling, ACompilerThatFailsForAWhileIsTriedAgain) {
    before_each_worker(std::string("[ $(wc -c <\"$here/started\") -gt 2 ] || { ") + no_writes +
                       "; }");
    const Compiled compiled = build(config(64, 1)).compiled;
    EXPECT_TRUE(compiled.variant) << compiled.log;
    EXPECT_GT(workers_started(), 2);
}

TEST_F(Compiling, ACompilerThatFailsOnEverythingIsNoVerdictOnAConfig) {
    before_each_worker(no_writes);
    EXPECT_THAT([&] { build(config(64, 1)); },
                ThrowsMessage<Failure>(HasSubstr("known to be good")));
}

}  // namespace
}  // namespace warpfit
