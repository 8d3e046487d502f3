#include <fmt/format.h>

#include "command.hpp"
#include "options/open_store.hpp"
#include "protocol/core_json.hpp"
#include "store/upkeep.hpp"

namespace warpfit::cli {
namespace {

class BackupCommand : public Command {
public:
    Usage usage() override {
        return {"backup",
                "Copy the store, also while a daemon or a sweep uses it",
                "warpfit backup warpfit-backup.db",
                {{"FILE", &file_, "A new file, which --db can open as it is", "", true}}};
    }

    int run(const Globals& globals) override {
        if (!globals.server.empty()) {
            throw InputError(
                "a backup holds sources, so no route serves it; run this on the daemon's machine");
        }
        Store store = open_store(globals);
        back_up(store, file_);
        fmt::print("{}\n", globals.json ? dump_json({{"file", file_}}) : "Wrote " + file_);
        return 0;
    }

private:
    std::string file_;
};

const Registration<BackupCommand> backup_registration;

}  // namespace
}  // namespace warpfit::cli
