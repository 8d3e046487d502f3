#include "plans/withdrawal.hpp"

#include "plans/served_substitutes.hpp"
#include "select/plan_folder.hpp"

namespace warpfit {

Deleted delete_and_withdraw(Store& store, const std::string& name, const DeleteOptions& options) {
    return delete_kernel(store, name, options, [&](const Deleted& deleted) {
        refresh_substitute_file(store);
        std::error_code absent;
        if (!std::filesystem::equivalent(store.file(), Store::default_file(), absent)) {
            return;
        }
        const PlanFolder folder;
        for (const DeviceInfo& device : store.devices()) {
            const std::string key = device.device_class.key();
            // The table without a hash stays until the next sweep, so it may be an old version's.
            const std::optional<PlanTable> latest = folder.table({name, key, ""});
            const std::optional<PlanTable> local = folder.local_table({name, key, ""});
            for (const VersionContents& version : deleted.removed) {
                folder.forget({name, key, version.hash});
                if (deleted.whole_kernel || (latest && latest->hash == version.hash) ||
                    (local && local->hash == version.hash)) {
                    folder.forget({name, key, ""});
                }
            }
        }
    });
}

}  // namespace warpfit
