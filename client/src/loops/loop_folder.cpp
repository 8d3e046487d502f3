#include "loops/loop_folder.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "protocol/loop_json.hpp"

namespace warpfit::client {
namespace {

constexpr int format_version = 1;

}  // namespace

LoopFolder::LoopFolder() : folder_(std::filesystem::absolute(cache_folder()) / "loops") {}

std::filesystem::path LoopFolder::file_of(const LoopKey& key) const {
    return folder_ /
           (Hasher().add(key.device).add(key.name).add(key.kernel).add(key.size).hash() + ".json");
}

std::optional<LoopProgress> LoopFolder::find(const LoopKey& key) const {
    try {
        const Json json = parse_json(read_file(file_of(key), max_loop_record_bytes), "the cache");
        if (json.contains("version") && json["version"] == format_version) {
            return read_loop_record(dump_json(json)).progress;
        }
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void LoopFolder::keep(const LoopRecord& record) const {
    if (const auto kept = find(record.key); kept && kept->settled && !record.progress.settled) {
        return;
    }
    Json json = record;
    json["version"] = format_version;
    write_file(file_of(record.key), dump_json(json, 2) + "\n");
}

}  // namespace warpfit::client
