#include "transport/listening_socket.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "canned_server.hpp"

namespace warpfit::testing {
namespace {

std::uint64_t inode_of(const Descriptor& socket) {
    struct stat status{};
    fstat(socket.get(), &status);
    return status.st_ino;
}

class PeerAtAnAddress : public ::testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(PeerAtAnAddress, IsTheSocketThatListensThere) {
    const auto [bound, called] = GetParam();
    const Descriptor listener = listen_at(bound);
    if (!listener) {
        GTEST_SKIP() << "this machine cannot listen at " << bound;
    }
    const int port = port_of(listener);
    const PeerLookup lookup(port);
    const auto found = lookup.listener_of(connect_to(called, port).get());
    ASSERT_TRUE(found);
    EXPECT_EQ(found->owner, geteuid());
    EXPECT_EQ(found->inode, inode_of(listener));
    EXPECT_THAT(listeners_in_proc(port), ::testing::Contains(*found));
}

INSTANTIATE_TEST_SUITE_P(Loopback, PeerAtAnAddress,
                         ::testing::Values(std::pair("127.0.0.1", "127.0.0.1"),
                                           std::pair("127.0.0.5", "127.0.0.5"),
                                           std::pair("::ffff:127.0.0.1", "127.0.0.1"),
                                           std::pair("0.0.0.0", "127.0.0.1"),
                                           std::pair("::", "::1"), std::pair("::1", "::1")));

TEST(Peer, IsNotANeighbourOnTheSamePortAtAnotherAddress) {
    const Descriptor first = listen_at("127.0.0.1");
    const int port = port_of(first);
    const Descriptor second = listen_at("127.0.0.2", port);
    const PeerLookup lookup(port);
    EXPECT_EQ(lookup.listener_of(connect_to("127.0.0.1", port).get())->inode, inode_of(first));
    EXPECT_EQ(lookup.listener_of(connect_to("127.0.0.2", port).get())->inode, inode_of(second));
}

TEST(Peer, IsUnknownIfThePortChangesHandsWhileWeConnect) {
    Descriptor listener = listen_at("127.0.0.1");
    const int port = port_of(listener);
    const PeerLookup lookup(port);
    listener = Descriptor();
    listener = listen_at("127.0.0.1", port);
    const Descriptor connection = connect_to("127.0.0.1", port);
    ASSERT_TRUE(connection);
    EXPECT_FALSE(lookup.listener_of(connection.get()));
}

TEST(Accounts, OurOwnAndServicesAreTrustedAndOtherPeopleAreNot) {
    for (const uid_t account : {geteuid(), uid_t{0}, uid_t{33}}) {
        EXPECT_TRUE(is_own_or_system_account(account)) << account;
    }
    // 65534 is `nobody`, and also any user whom a container's namespace does not map.
    for (const uid_t account : {1000U, 54321U, 65534U}) {
        EXPECT_EQ(is_own_or_system_account(account), account == geteuid()) << account;
    }
}

}  // namespace
}  // namespace warpfit::testing
