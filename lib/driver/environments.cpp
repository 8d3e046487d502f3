#include "driver/environments.hpp"

#include <set>

#include "base/files.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> entries_of(const fs::path& folder) {
    std::set<fs::path> entries;
    std::error_code absent;
    for (fs::directory_iterator each(folder, absent), end; each != end; each.increment(absent)) {
        entries.insert(each->path());
    }
    return entries;
}

}  // namespace

std::vector<fs::path> environments() {
    std::error_code absent;
    const fs::path prefix = fs::read_symlink("/proc/self/exe", absent).parent_path().parent_path();
    std::vector<fs::path> found;
    if (!absent) {
        const std::set<fs::path> linked = entries_of(prefix / "environments");
        found.assign(linked.begin(), linked.end());
        found.push_back(prefix);
    }
    for (const fs::path& entry : entries_of(cache_folder())) {
        // Without HOME, the cache would lie in the working folder, where anybody's files may be.
        if (entry.is_absolute() && fs::exists(entry / ".complete", absent)) {
            found.push_back(entry);
        }
    }
    return found;
}

}  // namespace warpfit
