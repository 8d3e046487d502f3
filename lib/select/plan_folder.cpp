#include "select/plan_folder.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"

namespace warpfit {
namespace {

/// Variants are code that the client runs, so no other user may write them.
constexpr unsigned file_mode = 0644;
constexpr const char* local_extension = ".table";
constexpr const char* daemon_extension = ".served";

Bundle read_if_sound(const std::filesystem::path& file) {
    try {
        return decode_bundle(read_file(file, max_bundle_bytes), file.string());
    } catch (const InputError&) {
        return {};
    }
}

std::optional<PlanTable> read_table_file(const std::filesystem::path& file) {
    Bundle bundle = read_if_sound(file);
    return bundle.tables.empty() ? std::nullopt : std::optional(std::move(bundle.tables.front()));
}

}  // namespace

PlanFolder::PlanFolder() : folder_(std::filesystem::absolute(cache_folder()) / "plans") {}

std::filesystem::path PlanFolder::file_of(const TableName& name, const char* extension) const {
    return folder_ /
           (Hasher().add(name.kernel).add(name.device_key).add(name.hash).hash() + extension);
}

std::filesystem::path PlanFolder::file_of(const std::string& variant_hash) const {
    return folder_ / (content_hash(variant_hash) + ".variant");
}

std::optional<PlanTable> PlanFolder::table(const TableName& name) const {
    // keep() removes the daemon's, so one that is there is the later.
    const auto from_daemon = read_table_file(file_of(name, daemon_extension));
    return from_daemon ? from_daemon : local_table(name);
}

std::optional<PlanTable> PlanFolder::local_table(const TableName& name) const {
    return read_table_file(file_of(name, local_extension));
}

std::optional<Variant> PlanFolder::variant(const std::string& hash) const {
    Bundle bundle = read_if_sound(file_of(hash));
    return bundle.variants.empty() ? std::nullopt : std::optional(std::move(bundle.variants[0]));
}

void PlanFolder::keep(const TableName& name, const PlanTable& table) const {
    write_file(file_of(name, local_extension), encode_bundle({.tables = {table}}), file_mode);
    forget_from_daemon(name);
}

void PlanFolder::keep_from_daemon(const TableName& name, const PlanTable& table) const {
    write_file(file_of(name, daemon_extension), encode_bundle({.tables = {table}}), file_mode);
}

void PlanFolder::keep(const Variant& variant) const {
    write_file(file_of(variant.hash), encode_bundle({.variants = {variant}}), file_mode);
}

void PlanFolder::forget(const TableName& name) const {
    std::error_code ignored;
    std::filesystem::remove(file_of(name, local_extension), ignored);
    forget_from_daemon(name);
}

void PlanFolder::forget_from_daemon(const TableName& name) const {
    std::error_code ignored;
    std::filesystem::remove(file_of(name, daemon_extension), ignored);
}

}  // namespace warpfit
