#include "protocol/loop_json.hpp"

#include "core/device.hpp"
#include "protocol/field.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_text_bytes = 1024;
constexpr std::int64_t max_count = std::int64_t{1} << 40;

std::string read_text(const Field& fields, const std::string& name) {
    std::string text = fields.at(name).string();
    if (text.size() > max_text_bytes) {
        fields.refuse(name, "is longer than 1024 bytes");
    }
    return text;
}

Dim3 read_block(const Field& fields) {
    const auto sides = fields.items_at("block", 3);
    if (sides.size() != 3) {
        fields.refuse("block", "must be three whole numbers from 1 to 1024");
    }
    return {sides[0].integer(1, 1024), sides[1].integer(1, 1024), sides[2].integer(1, 1024)};
}

}  // namespace

void to_json(Json& json, const LoopRecord& record) {
    const auto& [key, progress] = record;
    json = {{"device", key.device},
            {"name", key.name},
            {"kernel", key.kernel},
            {"size", key.size},
            {"block", progress.best.block},
            {"indices_per_thread", progress.best.indices_per_thread},
            {"max_blocks_per_sm", progress.best.max_blocks_per_sm},
            {"trials", progress.trials},
            {"settled", progress.settled},
            {"gain", progress.gain}};
}

LoopRecord read_loop_record(std::string_view json) {
    const Field fields = Field::parse_request(json);
    return {.key = {parse_device_key(read_text(fields, "device")).key(), read_text(fields, "name"),
                    read_text(fields, "kernel"), read_text(fields, "size")},
            .progress = {
                .best = {read_block(fields),
                         fields.integer_at("indices_per_thread", 1, max_count).value_or(1),
                         fields.integer_at("max_blocks_per_sm", 0, 1 << 20).value_or(0)},
                .trials = static_cast<int>(fields.integer_at("trials", 0, 1 << 20).value_or(0)),
                .settled = fields.at("settled").boolean(),
                .gain = fields.number_at("gain").value_or(1)}};
}

}  // namespace warpfit
