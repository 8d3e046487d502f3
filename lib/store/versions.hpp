#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.hpp"

/// The versions of a kernel's source. The *current* one is served to applications that name no
/// hash. A *draft* has never been current, and is served only to those that name its hash.
namespace warpfit {

struct KernelVersion {
    std::string hash;
    bool has_spec = true;
    bool draft = false;
    std::int64_t registered_at = 0;
};

/// The current one, then the others, the latest first. Empty for an unknown name.
std::vector<KernelVersion> versions_of(Store& store, const std::string& name);

/// The one whose hash starts with `prefix`, in any letter case; the current one if that is empty.
/// Throws NotFound, or an InputError if there are several.
KernelVersion find_version(Store& store, const std::string& name, const std::string& prefix);

/// Its spec. Also throws NotFound if it has none.
Spec spec_of_version(Store& store, const std::string& name, const std::string& prefix);

/// Whether this version is, or has been, current under any name. Applications may then rely on its
/// winners, so a draft sweep of it writes to *draft series*, which are reported and never served.
bool has_been_served(Store& store, const std::string& kernel_hash);
SeriesKey as_draft(SeriesKey key);
bool is_draft(const SeriesKey& key);
SeriesKey without_draft(SeriesKey key);

enum class ChangeKind { registered, drafted, merged, deleted };
std::string_view to_string(ChangeKind kind);

/// Something that was done to a version. `registered` made it current, by any command.
struct VersionChange {
    ChangeKind kind = ChangeKind::registered;
    std::string hash;
    std::int64_t at = 0;
    Label label;
};

/// The latest first. A deleted kernel still has them.
std::vector<VersionChange> version_changes(Store& store, const std::string& name);

}  // namespace warpfit
