#include "http/request_body.hpp"

#include <algorithm>

#include "base/file_writer.hpp"

namespace warpfit::http {
namespace {

std::size_t memory_needed(const Route& route, std::size_t body_bytes) {
    // Small requests never wait. The listener's 512 threads bound what they take together.
    constexpr std::size_t small_body_bytes = 2048;
    // Each two bytes of JSON can be a Field, up to the limit on a request's values.
    constexpr std::size_t field_bytes_per_byte = 150;
    constexpr std::size_t max_field_bytes = 48 << 20;
    return body_bytes <= small_body_bytes
               ? 0
               : route.copies_of_body * body_bytes +
                     std::min(field_bytes_per_byte * body_bytes, max_field_bytes);
}

}  // namespace

std::string read_into_memory(const IncomingBody& body, const Route& route,
                             MemoryBudget::Share& share) {
    using namespace std::chrono_literals;
    std::string bytes;
    bool has_room = body.announced_bytes <= route.max_body_bytes &&
                    share.grow_to(memory_needed(route, body.announced_bytes), 20s);
    bytes.reserve(has_room ? body.announced_bytes : 0);
    // A body without room is read to its end all the same, or its sender would not see the refusal.
    body.read(route.max_body_bytes, [&](std::string_view part) {
        // Waiting while holding a share could leave two requests waiting for each other.
        has_room = has_room && share.grow_to(memory_needed(route, bytes.size() + part.size()), 0s);
        bytes += has_room ? part : "";
    });
    if (!has_room) {
        throw Refusal(503, "other large requests are using the daemon's memory; try again");
    }
    return bytes;
}

void read_into_file(const IncomingBody& body, const std::filesystem::path& file) {
    FileWriter writer(file, 0600);
    body.read(max_file_body_bytes, [&](std::string_view part) { writer.write(part); });
    writer.commit();
}

}  // namespace warpfit::http
