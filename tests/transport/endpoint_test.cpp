#include "transport/endpoint.hpp"

#include <gmock/gmock.h>

#include <random>

#include "canned_server.hpp"
#include "support/places.hpp"
#include "transport/http_client.hpp"

namespace warpfit::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Endpoints, AreReadInEachUsualSpelling) {
    for (const auto& [given, meant] : std::vector<std::pair<const char*, const char*>>{
             {"tuner", "http://tuner:7878"},
             {" LocalHost:80\r\n", "http://localhost:80"},
             {"HTTP://tuner", "http://tuner:80"},
             {"https://tuner/Warp/fit//", "https://tuner:443/Warp/fit"},
             {"[::1]", "http://[::1]:7878"},
             {"https://[::1]:65535/", "https://[::1]:65535"}}) {
        EXPECT_EQ(parse_endpoint(given).url(), meant);
    }
}

TEST(Endpoints, ThatAreMalformedAreRefused) {
    for (const char* given : {"", ":80", "tuner:", "tuner:0", "tuner:65536", "tuner:80x", "[::1",
                              "ftp://tuner", "me@tuner", "tuner/?a", "tuner/#a", "a b", "a\r\nb"}) {
        EXPECT_THROW(parse_endpoint(given), InputError) << given;
    }
}

TEST(Endpoints, MadeOfRandomPiecesAreRefusedOrReadBackTheSame) {
    const std::vector<std::string> pieces = {"http://", "https://", "a", "B", ":", "80",
                                             "/",       "[::1]",    ".", " ", "@", "-"};
    std::mt19937 random(1);
    int read = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (auto count = random() % 6; count > 0; --count) {
            text += pieces[random() % pieces.size()];
        }
        std::string url;
        try {
            url = parse_endpoint(text).url();
        } catch (const InputError&) {
            continue;
        }
        EXPECT_EQ(parse_endpoint(url).url(), url) << text;
        ++read;
    }
    EXPECT_GT(read, 100);
}

class FindingTheDaemon : public ::testing::Test {
protected:
    FindingTheDaemon() {
        setenv("XDG_DATA_HOME", home.path().c_str(), 1);
        unsetenv("WARPFIT_URL");
        unsetenv("WARPFIT_TOKEN");
        write_file(data_folder() / "token", "full-secret\n");
        write_file(data_folder() / "read-token", "\xEF\xBB\xBFread-secret\r\n");
    }

    static std::string answer(const std::string&) { return reply_with("{}"); }

    /// The head of the request that reaches `server`, which `url` may name.
    static std::string heard_by(CannedServer& server, const std::string& url, Rights rights) {
        send(find_daemon(url, rights), {.target = "/v1/kernels"});
        return server.requests().back();
    }

    ScratchFolder home;
};

TEST_F(FindingTheDaemon, PrefersTheArgumentThenTheVariableThenTheAnnouncement) {
    const auto found = [](const char* url) { return find_daemon(url, Rights::read); };
    EXPECT_EQ(found("").url(), "http://127.0.0.1:7878");
    {
        const Announcement announcement("http://127.0.0.1:1", listen_at("127.0.0.1").get());
        EXPECT_EQ(found("").port, 1);
        EXPECT_FALSE(found("").named);
        setenv("WARPFIT_URL", "localhost:2", 1);
        EXPECT_EQ(found("").port, 2);
        EXPECT_TRUE(found("").named);
        EXPECT_EQ(found("localhost:3").port, 3);
        unsetenv("WARPFIT_URL");
    }
    EXPECT_EQ(found("").port, 7878);
}

TEST_F(FindingTheDaemon, SendsItTheLeastTokenThatWillDo) {
    CannedServer daemon(answer);
    const Announcement announcement(daemon.url(), daemon.socket().get());
    EXPECT_THAT(heard_by(daemon, "", Rights::read), HasSubstr("Bearer read-secret\r\n"));
    EXPECT_THAT(heard_by(daemon, daemon.url(), Rights::write), HasSubstr("Bearer full-secret\r\n"));
}

TEST_F(FindingTheDaemon, KeepsTokensOnDiskFromOtherPortsAndFromThePortsNextOwner) {
    std::optional<CannedServer> daemon(answer);
    const Announcement left_behind(daemon->url(), daemon->socket().get());
    CannedServer elsewhere(answer);
    const int port = port_of(daemon->socket());
    daemon.reset();
    CannedServer successor(answer, port);
    for (CannedServer* server : {&elsewhere, &successor}) {
        EXPECT_THAT(heard_by(*server, server->url(), Rights::write), Not(HasSubstr("secret")));
    }
    setenv("WARPFIT_TOKEN", "given", 1);
    EXPECT_THAT(heard_by(successor, successor.url(), Rights::write), HasSubstr("Bearer given\r\n"));
}

TEST_F(FindingTheDaemon, StillServesThisUsersDaemonThatRecordedOnlyItsAddress) {
    CannedServer daemon(answer);
    write_file(data_folder() / "url", daemon.url() + "\n");
    EXPECT_THAT(heard_by(daemon, "", Rights::write), HasSubstr("Bearer full-secret\r\n"));
}

TEST_F(FindingTheDaemon, RefusesATokenThatWouldBreakOutOfItsHeader) {
    setenv("WARPFIT_TOKEN", "a\r\nHost: b", 1);
    EXPECT_THROW(find_daemon("localhost:1", Rights::read), InputError);
}

}  // namespace
}  // namespace warpfit::testing
