#include "export/bundle_contents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "select/selector.hpp"
#include "substitute/substitute.hpp"
#include "text/table.hpp"

namespace warpfit::cli {

Bundle read_bundle(const std::string& file) {
    return decode_bundle(read_file(file, max_bundle_bytes), file);
}

Json bundle_contents(const Bundle& bundle) {
    Json contents = Json::array();
    for (const PlanTable& table : bundle.tables) {
        const Selector selector(table);
        std::vector<Size> sizes;
        for (const TunedSize& size : table.sizes) {
            if (!size.standings.empty()) {
                sizes.push_back(selector.size_of(size.extents));
            }
        }
        std::ranges::sort(sizes);
        const std::vector<std::string> variants = variants_of(table);
        std::size_t bytes = 0;
        for (const std::string& hash : variants) {
            const auto variant = std::ranges::find(bundle.variants, hash, &Variant::hash);
            bytes += variant != bundle.variants.end() ? variant->binary.size() : 0;
        }
        contents.push_back({{"name", table.kernel},
                            {"hash", table.hash},
                            {"device", table.device_key},
                            {"sizes", sizes},
                            {"pins", table.pins.size()},
                            {"variants", variants.size()},
                            {"bytes", bytes}});
    }
    for (const Substitute& substitute : substitutes_among(bundle.variants, "the bundle")) {
        contents.push_back({{"name", substitute.name},
                            {"hash", substitute.code_hash},
                            {"device", substitute.device_key},
                            {"sizes", Json::array()},
                            {"pins", 0},
                            {"variants", 1},
                            {"bytes", substitute.cubin.size()}});
    }
    return contents;
}

std::string bundle_text(const Json& contents) {
    std::vector<std::vector<std::string>> rows = {
        {"name", "version", "device", "pins", "variants", "bytes", "tuned sizes"}};
    for (const Json& table : contents) {
        std::vector<std::string> sizes;
        for (const Json& size : table.at("sizes")) {
            sizes.push_back(to_string(size.get<Size>()));
        }
        rows.push_back({table.at("name"), table.at("hash").get<std::string>().substr(0, 8),
                        table.at("device"), table.at("pins").dump(), table.at("variants").dump(),
                        table.at("bytes").dump(), fmt::to_string(fmt::join(sizes, " "))});
    }
    return format_table(rows);
}

}  // namespace warpfit::cli
