#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace warpfit {

/// A TCP socket of this machine that accepts connections, as the kernel describes it.
struct ListeningSocket {
    std::array<std::uint8_t, 16> address{};  ///< IPv6, or IPv4 mapped into it (::ffff:a.b.c.d).
    uid_t owner = 0;
    std::uint64_t inode = 0;  ///< Tells it from a later socket at the same address.

    bool operator==(const ListeningSocket&) const = default;
};

/// The sockets that listen on a port, at any address. Nothing if the kernel will not say.
/// sock_diag(7) reads only the listeners, but sandboxes such as gVisor lack it; /proc/net/tcp is
/// everywhere, but the kernel walks its whole table of connections to write it.
std::optional<std::vector<ListeningSocket>> listeners_by_sock_diag(int port);
std::vector<ListeningSocket> listeners_in_proc(int port);

/// Finds out who is at the other end of a connection. Make one just before connecting.
///
/// It asks about the listener, because the kernel names no owner for the accepted end until the
/// server has taken it. It asks before and after, because a port can change hands in between.
class PeerLookup {
public:
    explicit PeerLookup(int port);

    /// The socket that took this connection. Nothing if it is on another machine, or was not there
    /// all along.
    std::optional<ListeningSocket> listener_of(int connected_socket) const;

private:
    int port_;
    std::vector<ListeningSocket> before_;
};

/// Whether this is the calling user, root, or an account that an administrator made for a service.
bool is_own_or_system_account(uid_t account);

}  // namespace warpfit
