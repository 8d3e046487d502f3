#include "select/bundle.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "select/plan_json.hpp"

namespace warpfit {
namespace {

constexpr std::string_view magic = "warpfit-bundle";
constexpr std::string_view bundle_version = "1";

std::string_view take_line(std::string_view& bytes) {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    return line;
}

/// Checks the first line, and returns what follows it.
std::string_view checked_content(std::string_view bytes, std::string_view origin) {
    const auto words = split(take_line(bytes).substr(0, 100), ' ');
    if (words.size() < 3 || words[0] != magic) {
        throw InputError(fmt::format("{}: not a file of `warpfit export --bundle`", origin));
    }
    if (words[1] != bundle_version) {
        throw InputError(fmt::format("{}: the bundle has version {}, and this client reads {}",
                                     origin, printable(words[1]), bundle_version));
    }
    if (words[2] != content_hash(bytes)) {
        throw InputError(fmt::format(
            "{}: the bundle is damaged or cut short; copy it again, as a binary file", origin));
    }
    return bytes;
}

Variant take_variant(const Json& entry, std::string_view& binaries) {
    Variant variant{.binary = std::string(binaries.substr(0, entry.at("bytes")))};
    binaries.remove_prefix(variant.binary.size());
    entry.at("hash").get_to(variant.hash);
    entry.at("symbol").get_to(variant.symbol);
    entry.at("globals").get_to(variant.globals);
    entry.at("resources").get_to(variant.resources);
    return variant;
}

}  // namespace

std::string encode_bundle(const Bundle& bundle) {
    Json index = {{"tables", Json::array()}, {"variants", Json::array()}};
    std::string binaries;
    for (const PlanTable& table : bundle.tables) {
        index["tables"].push_back(table_json(table));
    }
    for (const Variant& variant : bundle.variants) {
        index["variants"].push_back({{"hash", variant.hash},
                                     {"symbol", variant.symbol},
                                     {"globals", variant.globals},
                                     {"resources", variant.resources},
                                     {"bytes", variant.binary.size()}});
        binaries += variant.binary;
    }
    const std::string content = dump_json(index) + '\n' + binaries;
    return fmt::format("{} {} {}\n", magic, bundle_version, content_hash(content)) + content;
}

Bundle decode_bundle(std::string_view bytes, std::string_view origin) {
    std::string_view content = checked_content(bytes, origin);
    const Json index = parse_json(take_line(content), origin);
    Bundle bundle;
    try {
        for (const Json& table : index.at("tables")) {
            bundle.tables.push_back(read_table(table, origin));
        }
        for (const Json& entry : index.at("variants")) {
            bundle.variants.push_back(take_variant(entry, content));
        }
    } catch (const Json::exception& error) {
        throw InputError(
            fmt::format("{}: the bundle's index is wrong: {:.200}", origin, error.what()));
    }
    return bundle;
}

}  // namespace warpfit
