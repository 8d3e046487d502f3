#include "plans/stored_bundle.hpp"
#include "plans/stored_table.hpp"
#include "running_daemon.hpp"
#include "select/plan_folder.hpp"

namespace warpfit::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::chrono_literals;

auto fails_with(const std::string& words) {
    return ::testing::ThrowsMessage<Error>(HasSubstr(words));
}

class ClientPlans : public RunningDaemon {
protected:
    /// Leaves in the cache what `tune` would, on a store that the daemon does not serve.
    void tune_locally(const Spec& kernel, int bx) {
        Store local(home.path() / "local.db");
        put_sweep(local, kernel, h100, "", {timed(blur_config(bx, 1, 1), 1)});
        PlanFolder().keep({kernel.name, h100, ""}, stored_table(local, kernel, h100));
    }

    /// The block that a new client plans once it has asked the daemon.
    static unsigned block_after_asking() {
        const Client client;
        const Kernel blur = open_blur(client);
        client.wait_ready(long_enough);
        return block_for(blur);
    }

    /// Leaves the plans in the disk cache, as an earlier run of the application would.
    static void run_once(const std::string& hash = "") {
        const Client client;
        open_blur(client, hash);
        ASSERT_TRUE(client.wait_ready(long_enough)) << warpfit_last_error();
    }
};

TEST_F(ClientPlans, APlanIsWholeAndWithinTheApplicationsDefines) {
    start();
    const Client client;
    const Kernel own =
        client.kernel("blur", {"ny", "nx"}, {.defines = {{"ROWS", 1}}, .device = h100});
    const Kernel any =
        client.kernel("blur", {"nx", "ny"}, {.defines = {{"ROWS", "*"}}, .device = h100});
    const Kernel odd =
        client.kernel("blur", {"nx", "ny"}, {.defines = {{"ROWS", 3}}, .device = h100});
    const Kernel mute = client.kernel("blur", {"nx", "ny"}, {.device = h100});
    ASSERT_TRUE(client.wait_ready(long_enough));

    const LaunchPlan plan = own.plan({10, 1000}).value();
    EXPECT_STREQ(plan.config(), "ROWS=1,bx=64,by=1");
    EXPECT_EQ(plan.match, PlanMatch::nearest);
    EXPECT_THAT(plan.global_size(), ::testing::ElementsAre(1024, 10, 1));
    EXPECT_THAT(plan.local_size(), ::testing::ElementsAre(64, 1, 1));
    EXPECT_STREQ(any.plan({1024, 1024}).value().value("ROWS"), "4");
    EXPECT_FALSE(odd.plan({1024, 1024}));
    EXPECT_FALSE(mute.plan({1024, 1024}));
    EXPECT_THAT(mute.explain({1024, 1024}), HasSubstr("depends on ROWS"));
    EXPECT_FALSE(own.plan({262144, 1024}));
    EXPECT_FALSE(own.plan({0, 1024}));
    EXPECT_FALSE(own.plan({1024}));
}

TEST_F(ClientPlans, OneProcessGetsEachSizesOwnNeighbourAndARunningOnePicksUpAGain) {
    start();
    const Kernel blur = open_blur(eager_client());
    ASSERT_TRUE(eventually([&] { return block_for(blur, 60000) == 64; }));
    tune(256, "nx=65536");
    EXPECT_TRUE(eventually([&] { return block_for(blur, 60000) == 256; }));
    EXPECT_EQ(block_for(blur, 1000), 64);
}

TEST_F(ClientPlans, WithNoDaemonAndNoCacheThereIsNoPlanUntilOneStarts) {
    const Client client = eager_client();
    const Kernel blur = open_blur(client);
    EXPECT_EQ(block_for(blur), 0);
    EXPECT_FALSE(client.wait_ready(20ms));
    EXPECT_TRUE(
        eventually([&] { return blur.explain({1, 1}).find("no daemon") != std::string::npos; }));
    start();
    EXPECT_TRUE(client.wait_ready(long_enough));
    EXPECT_EQ(block_for(blur), 64);
}

TEST_F(ClientPlans, TheFirstLookupIsAnsweredFromTheCacheWhenTheDaemonIsStalledOrDown) {
    start();
    run_once();
    stall();
    EXPECT_EQ(block_for(open_blur(Client())), 64);
    crash();
    EXPECT_EQ(block_for(open_blur(Client())), 64);
}

TEST_F(ClientPlans, ADamagedCacheCountsAsEmptyAndIsReplaced) {
    start();
    run_once();
    crash();
    for (const auto& file : std::filesystem::directory_iterator(cache_folder() / "plans")) {
        std::filesystem::resize_file(file, file.file_size() - 9);
    }
    EXPECT_EQ(block_for(open_blur(Client())), 0);
    start();
    run_once();
    crash();
    EXPECT_EQ(block_for(open_blur(Client())), 64);
}

TEST_F(ClientPlans, PlansSurviveARestartOnAnotherPortAndThenMoveOn) {
    start();
    const Kernel blur = open_blur(eager_client());
    ASSERT_TRUE(eventually([&] { return block_for(blur) == 64; }));
    crash();
    tune(128);
    EXPECT_EQ(block_for(blur), 64);
    start();
    EXPECT_TRUE(eventually([&] { return block_for(blur) == 128; }));
}

TEST_F(ClientPlans, LocalPlansOutlastADaemonThatHasOthersOrNone) {
    tune_locally(spec, 128);
    start();
    EXPECT_EQ(block_after_asking(), 64);
    delete_blur();
    EXPECT_EQ(block_after_asking(), 128);
    store.put_kernel(spec);
    EXPECT_EQ(block_after_asking(), 128);
    crash();
    EXPECT_EQ(block_after_asking(), 128);
}

TEST_F(ClientPlans, TheDaemonWithdrawsItsOwnPlansAndALaterLocalSweepReplacesThem) {
    start();
    const Kernel blur = open_blur(eager_client());
    ASSERT_TRUE(eventually([&] { return block_for(blur) == 64; }));
    delete_blur();
    EXPECT_TRUE(eventually([&] { return block_for(blur) == 0; }));
    EXPECT_FALSE(PlanFolder().table({"blur", h100, ""}));
    tune(32);
    ASSERT_TRUE(eventually([&] { return block_for(blur) == 32; }));
    crash();
    tune_locally(spec, 128);
    EXPECT_EQ(block_after_asking(), 128);
}

TEST_F(ClientPlans, AFrozenClientKeepsItsFirstPlans) {
    start();
    const Client frozen = eager_client(true);
    const Kernel kept = open_blur(frozen);
    ASSERT_TRUE(frozen.wait_ready(long_enough));
    tune(128);
    const Kernel moving = open_blur(eager_client());
    ASSERT_TRUE(eventually([&] { return block_for(moving) == 128; }));
    ASSERT_TRUE(frozen.wait_ready(long_enough));
    EXPECT_EQ(block_for(kept), 64);
    EXPECT_EQ(block_for(kept, 999), 64);
}

TEST_F(ClientPlans, AnApplicationThatStatesItsHashGetsOnlyThatSourcesResults) {
    start();
    const std::string old_hash = spec.hash;
    spec = blur_spec("", "// edited\n");
    tune(128);
    run_once();
    const Client client = eager_client();
    const Kernel old = open_blur(client, old_hash);
    const Kernel unknown = open_blur(client, "0123456789abcdef");
    EXPECT_TRUE(eventually([&] { return block_for(old) == 64; }));
    EXPECT_TRUE(eventually(
        [&] { return unknown.explain({1, 1}).find("never tuned") != std::string::npos; }));
    EXPECT_EQ(block_for(unknown), 0);
}

TEST_F(ClientPlans, WrongAxesDefinesAndAddressesAreNamed) {
    start();
    const auto open = [](const std::vector<const char*>& axes, const char* define) {
        return [=] {
            const Client client;
            client.kernel("blur", axes, {.defines = {{define, 1}}, .device = h100});
            Error::check(warpfit_client_wait_ready(client.handle(), 60000));
        };
    };
    EXPECT_THAT(open({"nx", "nz"}, "ROWS"), fails_with("has the axes (nx, ny)"));
    EXPECT_THAT(open({"nx", "ny"}, "ROW"), fails_with("did you mean \"ROWS\""));
    EXPECT_THAT([] { Client({.url = "localhost:port"}); }, fails_with("port"));
    EXPECT_THAT([] { Client({.bundle = "no such.bundle"}); }, fails_with("no such.bundle"));
}

TEST_F(ClientPlans, TheLogExplainsEachDecision) {
    start();
    const std::filesystem::path log = home.path() / "client.log";
    setenv("WARPFIT_LOG", log.c_str(), 1);
    const Kernel blur = open_blur(eager_client());
    ASSERT_TRUE(eventually([&] { return block_for(blur, 1000) == 64; }));
    EXPECT_THAT(read_file(log, 1 << 24),
                HasSubstr("blur at nx=1000,ny=1024: ROWS=1,bx=64,by=1 with grid 16x1024, block 64, "
                          "0 shared bytes; nearest: from the results at nx=1024,ny=1024"));
}

TEST_F(ClientPlans, ABundleServesWithNoDaemonAndChecksTheArgumentsOfALaunch) {
    const auto file = home.write("app.bundle", encode_bundle(stored_bundle(store, "blur", "")));
    const Kernel blur = open_blur(Client({.bundle = file}));
    EXPECT_EQ(block_for(blur), 64);
    float* out = nullptr;
    EXPECT_THAT([&] { blur.launch(nullptr, {8, 8}, out); }, fails_with("2 arguments (out, nx)"));
    EXPECT_THAT([&] { blur.launch(nullptr, {8, 8}, out, 8L); }, fails_with("(nx) must be int32"));
    EXPECT_THAT([&] { blur.launch(nullptr, {8, 8}, out, 8.F); }, fails_with("a real of 4 bytes"));
    EXPECT_THAT([&] { blur.launch(nullptr, {8, 1 << 30}, out, 8); }, fails_with("cannot launch"));
    EXPECT_EQ(block_for(open_blur(Client({.bundle = file}), "0123456789abcdef")), 0);
}

TEST_F(ClientPlans, ACacheAndABundleOfVersionOneAreRead) {
    std::filesystem::create_directories(cache_folder());
    std::filesystem::copy("tests/fixtures/client/cache-v1", cache_folder() / "plans");
    for (const char* bundle : {"", "tests/fixtures/client/blur-v1.bundle"}) {
        const Kernel blur = open_blur(Client({.bundle = bundle}));
        EXPECT_EQ(block_for(blur), 64);
        EXPECT_THAT([&] { blur.launch(nullptr, {8, 8}); }, fails_with("2 arguments (out, nx)"));
    }
}

TEST_F(ClientPlans, ACopyOfADaemonsTableHasTheSameFormatUnderAnotherExtension) {
    std::filesystem::create_directories(cache_folder() / "plans");
    for (const auto& file : std::filesystem::directory_iterator("tests/fixtures/client/cache-v1")) {
        std::filesystem::copy(
            file, cache_folder() / "plans" / file.path().filename().replace_extension(".served"));
    }
    EXPECT_EQ(block_for(open_blur(Client())), 64);
    EXPECT_FALSE(PlanFolder().local_table({"blur", h100, ""}));
}

TEST_F(ClientPlans, OptionsOfAnOlderHeaderAreReadAndThoseOfANewerOneRefused) {
    struct {
        warpfit_client_options known;
        int added;
    } options{{.struct_size = offsetof(warpfit_client_options, refresh_ms), .refresh_ms = -1}, 1};
    warpfit_client* client = nullptr;
    EXPECT_EQ(warpfit_client_open(&options.known, &client), WARPFIT_OK);
    warpfit_client_close(client);
    options.known = {.struct_size = sizeof options};
    EXPECT_EQ(warpfit_client_open(&options.known, &client), WARPFIT_INVALID);
    EXPECT_THAT(warpfit_last_error(), HasSubstr("this version of the library"));
}

}  // namespace
}  // namespace warpfit::testing
