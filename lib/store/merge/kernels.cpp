#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "store/merge/parts.hpp"
#include "store/pins.hpp"
#include "store/records.hpp"

namespace warpfit::merging {
namespace {

const KernelVersion* version_with(const std::vector<KernelVersion>& all, const std::string& hash) {
    const auto found = std::ranges::find(all, hash, &KernelVersion::hash);
    return found == all.end() ? nullptr : &*found;
}

Spec checked_spec(const Merge& merge, const std::string& name, const std::string& hash) {
    SpecFiles files = merge.from.kernel_files(name, hash).value();
    if (merge.options.trust == Trust::uploaded && !files.linked.empty()) {
        throw InputError(fmt::format(
            "{}: its data file {} is on another machine's disk; register this version of the "
            "kernel on the daemon's machine first",
            name, files.linked.begin()->first));
    }
    Spec spec = parse_spec(std::move(files), merge.options.trust);
    if (spec.name != name || spec.hash != hash) {
        throw InputError(
            fmt::format("{:.200}: its spec is not the one that its results name", name));
    }
    return spec;
}

/// Returns whether it, or its spec, was new.
bool add_version(const Merge& merge, const IncomingKernel& kernel, const KernelVersion& version,
                 bool draft) {
    Database& database = merge.into.database();
    const auto spec = kernel.specs.find(version.hash);
    if (spec == kernel.specs.end()) {
        return database.execute(
                   "INSERT OR IGNORE INTO kernel_versions (name, hash, registered_at, draft)"
                   " VALUES (?, ?, ?, ?)",
                   kernel.name, version.hash, version.registered_at, draft) > 0;
    }
    // It may have been registered while the trials were staged.
    if (merge.into.kernel_files(kernel.name, version.hash)) {
        return false;
    }
    put_version(database, spec->second, draft);
    database.execute("UPDATE kernel_versions SET registered_at = ? WHERE name = ? AND hash = ?",
                     version.registered_at, kernel.name, version.hash);
    return true;
}

void promote(const Merge& merge, const std::string& name, const KernelVersion& version) {
    if (const std::optional<Spec> spec = merge.into.kernel_version(name, version.hash)) {
        merge.into.put_kernel(*spec, std::nullopt, merge.options.label);
    } else {
        merge.into.put_imported_kernel(name, version.hash);
    }
}

bool has_pin(const std::vector<Pin>& pins, const Pin& pin) {
    return std::ranges::any_of(pins, [&](const Pin& known) {
        return known.size == pin.size && known.config == pin.config &&
               known.pinned_at == pin.pinned_at;
    });
}

}  // namespace

IncomingKernel read_kernel(const Merge& merge, const std::string& name) {
    IncomingKernel kernel{name, versions_of(merge.from, name)};
    const std::vector<KernelVersion> ours = versions_of(merge.into, name);
    for (const KernelVersion& version : kernel.versions) {
        const KernelVersion* known = version_with(ours, version.hash);
        try {
            if (version.has_spec && (known == nullptr || !known->has_spec)) {
                kernel.specs.emplace(version.hash, checked_spec(merge, name, version.hash));
            }
        } catch (const InputError&) {
            if (&version == &kernel.versions.front()) {
                throw;
            }
        }
    }
    return kernel;
}

bool add_versions(const Merge& merge, const IncomingKernel& kernel) {
    Database& database = merge.into.database();
    const KernelVersion& theirs = kernel.versions.front();
    const std::vector<KernelVersion> ours = versions_of(merge.into, kernel.name);
    if (ours.empty()) {
        make_current(merge.into, kernel.name, theirs.hash);
    }
    // A kernel that was deleted here keeps its own record.
    if (ours.empty() && version_changes(merge.into, kernel.name).empty()) {
        const std::vector<VersionChange> changes = version_changes(merge.from, kernel.name);
        for (const VersionChange& change : std::views::reverse(changes)) {
            record_change(database, kernel.name, change);
        }
    }
    for (const KernelVersion& version : std::views::reverse(kernel.versions)) {
        if (add_version(merge, kernel, version,
                        version.draft || (version.has_spec && !ours.empty()))) {
            record_change(database, kernel.name,
                          {ChangeKind::merged, version.hash, unix_now(), merge.options.label});
        }
    }
    const KernelVersion* known = version_with(ours, theirs.hash);
    const bool was_current_here = known != nullptr && !known->draft;
    if (ours.empty() || theirs.draft || (was_current_here && known == &ours.front())) {
        return true;
    }
    if (merge.options.current == MergedCurrent::theirs ||
        (merge.options.current == MergedCurrent::newer && !was_current_here)) {
        promote(merge, kernel.name, theirs);
        return true;
    }
    return !theirs.has_spec;
}

void add_pins(const Merge& merge, const std::string& name, const std::string& hash,
              bool was_served) {
    for (Rows device = merge.from.database().query(
             "SELECT DISTINCT device_key FROM pins WHERE kernel = ? AND kernel_hash = ?", name,
             hash);
         device.next();) {
        PinScope scope{name, hash, device.text(0)};
        const std::vector<Pin> ours = pins_of(merge.into, scope);
        const std::vector<Pin> theirs = pins_of(merge.from, scope);
        for (const Pin& pin : std::views::reverse(theirs)) {
            const bool holds = !pin.unpinned_at;
            if (has_pin(ours, pin) ||
                (holds && was_served && merge.options.current == MergedCurrent::ours)) {
                continue;
            }
            if (holds) {
                scope.size = pin.size;
                end_pin(merge.into, scope, merge.options.label);
                merge.into.raise_revision(hash);
            }
            merge.into.database().execute(
                "INSERT INTO pins (kernel, kernel_hash, device_key, size, config, pinned_at,"
                " unpinned_at, pinned_by, unpinned_by) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                name, hash, scope.device_key,
                pin.size ? std::optional(to_string(*pin.size)) : std::nullopt,
                record_text(pin.config), pin.pinned_at, pin.unpinned_at, record_text(pin.pinned_by),
                record_text(pin.unpinned_by));
        }
    }
}

}  // namespace warpfit::merging
