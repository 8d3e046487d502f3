#include "select/plan_folder.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"

namespace warpfit {
namespace {

/// Variants are code that the client runs, so no other user may write them.
constexpr unsigned file_mode = 0644;

Bundle read_if_sound(const std::filesystem::path& file) {
    try {
        return decode_bundle(read_file(file, max_bundle_bytes), file.string());
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace

PlanFolder::PlanFolder() : folder_(std::filesystem::absolute(cache_folder()) / "plans") {}

std::filesystem::path PlanFolder::file_of(const TableName& name) const {
    return folder_ /
           (Hasher().add(name.kernel).add(name.device_key).add(name.hash).hash() + ".table");
}

std::filesystem::path PlanFolder::file_of(const std::string& variant_hash) const {
    return folder_ / (content_hash(variant_hash) + ".variant");
}

std::optional<PlanTable> PlanFolder::table(const TableName& name) const {
    Bundle bundle = read_if_sound(file_of(name));
    return bundle.tables.empty() ? std::nullopt : std::optional(std::move(bundle.tables.front()));
}

std::optional<Variant> PlanFolder::variant(const std::string& hash) const {
    Bundle bundle = read_if_sound(file_of(hash));
    return bundle.variants.empty() ? std::nullopt : std::optional(std::move(bundle.variants[0]));
}

void PlanFolder::keep(const TableName& name, const PlanTable& table) const {
    write_file(file_of(name), encode_bundle({.tables = {table}}), file_mode);
}

void PlanFolder::keep(const Variant& variant) const {
    write_file(file_of(variant.hash), encode_bundle({.variants = {variant}}), file_mode);
}

void PlanFolder::forget(const TableName& name) const {
    std::error_code ignored;
    std::filesystem::remove(file_of(name), ignored);
}

}  // namespace warpfit
