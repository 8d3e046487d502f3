#include "transport/listening_socket.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

using IpAddress = decltype(ListeningSocket::address);

constexpr IpAddress any_ipv6{};
constexpr IpAddress any_ipv4 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
constexpr std::size_t ipv4_offset = 12;

IpAddress ip_address(int family, const void* bytes) {
    IpAddress address = any_ipv4;
    const std::size_t offset = family == AF_INET ? ipv4_offset : 0;
    std::memcpy(&address[offset], bytes, address.size() - offset);
    return address;
}

bool is_ipv4(const IpAddress& address) {
    return std::equal(address.begin(), address.begin() + ipv4_offset, any_ipv4.begin());
}

/// `ask` is getsockname or getpeername.
std::optional<IpAddress> end_of(int socket, int (*ask)(int, sockaddr*, socklen_t*)) {
    union {
        sockaddr any;
        sockaddr_in ipv4;
        sockaddr_in6 ipv6;
    } end{};
    if (socklen_t length = sizeof end; ask(socket, &end.any, &length) != 0) {
        return std::nullopt;
    }
    return end.any.sa_family == AF_INET ? ip_address(AF_INET, &end.ipv4.sin_addr)
                                        : ip_address(AF_INET6, &end.ipv6.sin6_addr);
}

/// Adds the listeners of one address family. False if the kernel refuses the question.
bool ask_sock_diag(int link, std::uint8_t family, int port, std::vector<ListeningSocket>& found) {
    struct {
        nlmsghdr header;
        inet_diag_req_v2 request;
    } question{};
    question.header = {sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP};
    question.request = {family, IPPROTO_TCP, 0, 0, 1U << TCP_LISTEN, {.idiag_sport = htons(port)}};
    if (::send(link, &question, sizeof question, 0) < 0) {
        return false;
    }
    alignas(nlmsghdr) std::array<char, 8192> answer;
    while (true) {
        ssize_t bytes = recv(link, answer.data(), answer.size(), 0);
        if (bytes <= 0) {
            return false;
        }
        for (auto* part = reinterpret_cast<nlmsghdr*>(answer.data()); NLMSG_OK(part, bytes);
             part = NLMSG_NEXT(part, bytes)) {
            if (part->nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                // Both the end of the list and an error carry an error number.
                return *static_cast<const int*>(NLMSG_DATA(part)) == 0;
            }
            const auto& socket = *static_cast<const inet_diag_msg*>(NLMSG_DATA(part));
            found.push_back(
                {ip_address(family, socket.id.idiag_src), socket.idiag_uid, socket.idiag_inode});
        }
    }
}

/// Passes each line of a small system file to `take`; a missing file has none.
template <class Take>
void for_each_line(const char* path, const Take& take) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path, "re"));
    for (std::array<char, 512> line{}; file && std::fgets(line.data(), line.size(), file.get());) {
        take(line.data());
    }
}

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words;
    for (line = trim(line); !line.empty(); line = trim(line)) {
        words.push_back(line.substr(0, line.find_first_of(" \t")));
        line.remove_prefix(words.back().size());
    }
    return words;
}

template <class Number>
std::optional<Number> number_in(std::string_view word, int base) {
    Number number = 0;
    const bool is_number =
        std::from_chars(word.begin(), word.end(), number, base).ec == std::errc();
    return is_number ? std::optional(number) : std::nullopt;
}

std::vector<ListeningSocket> listeners_on(int port) {
    const auto found = listeners_by_sock_diag(port);
    return found ? *found : listeners_in_proc(port);
}

/// The one that the kernel gives a connection to: the most specific address wins.
std::optional<ListeningSocket> listener_for(const IpAddress& address,
                                            const std::vector<ListeningSocket>& listeners) {
    for (const IpAddress& bound : {address, is_ipv4(address) ? any_ipv4 : any_ipv6, any_ipv6}) {
        if (const auto found = std::ranges::find(listeners, bound, &ListeningSocket::address);
            found != listeners.end()) {
            return *found;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::vector<ListeningSocket>> listeners_by_sock_diag(int port) {
    const Descriptor link(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    std::vector<ListeningSocket> found;
    if (link && ask_sock_diag(link.get(), AF_INET, port, found) &&
        ask_sock_diag(link.get(), AF_INET6, port, found)) {
        return found;
    }
    return std::nullopt;
}

std::vector<ListeningSocket> listeners_in_proc(int port) {
    std::vector<ListeningSocket> found;
    for (const int family : {AF_INET, AF_INET6}) {
        for_each_line(family == AF_INET ? "/proc/net/tcp" : "/proc/net/tcp6", [&](char* line) {
            // The columns: row, local address:port, remote, state, queues, timer, retransmits,
            // owner, timeout and inode. An address is 32-bit words in the machine's byte order.
            const std::vector<std::string_view> columns = words_of(line);
            if (columns.size() < 10) {
                return;
            }
            const std::vector<std::string_view> local = split(columns[1], ':');
            const auto owner = number_in<uid_t>(columns[7], 10);
            const auto inode = number_in<std::uint64_t>(columns[9], 10);
            if (owner && inode && number_in<int>(columns[3], 16) == TCP_LISTEN &&
                number_in<int>(local.back(), 16) == port) {
                ListeningSocket socket;
                socket.owner = *owner;
                socket.inode = *inode;
                std::array<unsigned, 4> words{};
                for (std::size_t at = 0; at < words.size() && 8 * at < local[0].size(); ++at) {
                    words[at] = number_in<unsigned>(local[0].substr(8 * at, 8), 16).value_or(0);
                }
                socket.address = ip_address(family, words.data());
                found.push_back(socket);
            }
        });
    }
    return found;
}

PeerLookup::PeerLookup(int port) : port_(port), before_(listeners_on(port)) {}

std::optional<ListeningSocket> PeerLookup::listener_of(int connected_socket) const {
    const std::optional<IpAddress> peer = end_of(connected_socket, getpeername);
    // A connection to one of this machine's addresses starts from that address, or from 127.0.0.1.
    const bool is_local = peer && (peer == end_of(connected_socket, getsockname) ||
                                   (is_ipv4(*peer) && (*peer)[ipv4_offset] == 127));
    if (!is_local) {
        return std::nullopt;
    }
    const std::optional<ListeningSocket> listener = listener_for(*peer, before_);
    return listener == listener_for(*peer, listeners_on(port_)) ? listener : std::nullopt;
}

bool is_own_or_system_account(uid_t account) {
    if (account == geteuid() || account == 0) {
        return true;
    }
    // People's accounts start at 1000, or at 500 where login.defs keeps an older convention.
    uid_t first_person = 1000;
    for_each_line("/etc/login.defs", [&](const char* line) {
        if (const auto words = words_of(line); words.size() > 1 && words[0] == "UID_MIN") {
            first_person =
                std::min(first_person, number_in<uid_t>(words[1], 10).value_or(first_person));
        }
    });
    return account < first_person;
}

}  // namespace warpfit
