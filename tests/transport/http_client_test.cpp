#include "transport/http_client.hpp"

#include <gmock/gmock.h>
#include <sys/socket.h>

#include <atomic>
#include <latch>

#include "canned_server.hpp"

namespace warpfit::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;
using namespace std::chrono_literals;

Endpoint endpoint_of(const Descriptor& socket) {
    return {.host = "127.0.0.1", .port = port_of(socket)};
}

TEST(ACall, CarriesItsPrefixAndTagAndReturnsTheReply) {
    CannedServer server([](const std::string&) { return reply_with("plans"); });
    const HttpReply reply =
        send(parse_endpoint(server.url() + "/proxy/"),
             {.target = "/v1/kernels/" + url_encode("a/b c?"), .if_none_match = "\"6\""});
    EXPECT_EQ(std::tie(reply.status, reply.body, reply.etag), std::tuple(200, "plans", "\"7\""));
    EXPECT_THAT(server.requests().at(0), AllOf(StartsWith("GET /proxy/v1/kernels/a%2Fb%20c%3F "),
                                               HasSubstr("\r\nIf-None-Match: \"6\"\r\n")));
}

TEST(ACall, FollowsNoRedirect) {
    CannedServer server([](const std::string&) {
        return "HTTP/1.1 307 Moved\r\nLocation: /v1/other\r\nContent-Length: 0\r\n\r\n";
    });
    EXPECT_EQ(send(endpoint_of(server.socket()), {.target = "/v1/a"}).status, 307);
    EXPECT_EQ(server.requests().size(), 1U);
}

TEST(ACall, RefusesAReplyThatIsCutShortTooLargeOrNotHttp) {
    const std::string whole = reply_with(std::string(100, 'x'));
    for (const std::string& reply : {whole.substr(0, whole.size() - 1), std::string("hello\n"),
                                     reply_with(std::string(101, 'x'))}) {
        const CannedServer server([&](const std::string&) { return reply; });
        EXPECT_THROW(send(endpoint_of(server.socket()), {.target = "/", .max_reply_bytes = 100}),
                     Unreachable);
    }
}

TEST(ACall, TellsADaemonThatIsDownFromOneThatIsStalled) {
    Descriptor silent = listen_at("127.0.0.1");
    const auto call = [at = endpoint_of(silent)] { send(at, {.target = "/", .timeout = 200ms}); };
    EXPECT_THAT(call, ThrowsMessage<Stalled>(HasSubstr("no answer within 0.2 s")));
    shutdown(silent.get(), SHUT_RDWR);
    EXPECT_THAT(call, ThrowsMessage<Unreachable>(HasSubstr("no daemon answers")));
}

TEST(ACall, EndsWhenAnotherThreadStopsIt) {
    std::stop_source stop;
    std::latch call_ended(1);
    const CannedServer server([&](const std::string&) {
        stop.request_stop();
        call_ended.wait();
        return "";
    });
    const auto call = [&] {
        send(endpoint_of(server.socket()), {.target = "/", .timeout = 1h}, stop.get_token());
    };
    EXPECT_THAT(call, ThrowsMessage<Unreachable>(HasSubstr("canceled")));
    call_ended.count_down();
}

TEST(ALongCall, EndsEarlyIfTheDaemonAnswersNothingAtAll) {
    const Descriptor silent = listen_at("127.0.0.1");
    EXPECT_THROW(send_unless_stalled(endpoint_of(silent), {.target = "/", .timeout = 1h}, 100ms),
                 Stalled);
}

TEST(ALongCall, IsWaitedForWhileTheDaemonIsHealthy) {
    std::atomic<int> probes = 0;
    const CannedServer server([&](const std::string& head) {
        if (head.starts_with("GET /v1/health ")) {
            ++probes;
            probes.notify_all();
            return reply_with("ok");
        }
        probes.wait(0);
        return reply_with("done");
    });
    EXPECT_EQ(send_unless_stalled(endpoint_of(server.socket()), {.target = "/"}, 3s).body, "done");
}

}  // namespace
}  // namespace warpfit::testing
