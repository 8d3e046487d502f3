#include <fmt/format.h>

#include "api/documents.hpp"
#include "command.hpp"
#include "options/kernel_name.hpp"
#include "options/open_store.hpp"
#include "plans/withdrawal.hpp"
#include "remote.hpp"

namespace warpfit::cli {
namespace {

void print_versions(const Json& versions) {
    for (const Json& version : versions) {
        const std::int64_t pins = version.at("pins");
        fmt::print("  version {:.8}: {} {}trials{}{}\n", version.at("hash").get<std::string>(),
                   version.at("trials").dump(), version.at("imported") ? "imported " : "",
                   pins > 0 ? ", pinned" : "", version.value("draft", false) ? ", a draft" : "");
    }
}

class DeleteCommand : public Command {
public:
    Usage usage() override {
        return {"delete",
                "Delete a kernel or one version, with its results, and shrink the store",
                "warpfit delete stencil --old-versions --dry-run\nwarpfit delete stencil@1a2b3c4d",
                {name_option(name_),
                 hash_option(hash_),
                 {"--old-versions", &options_.only_old_versions,
                  "Keep the current version, drafts, pinned versions and imported results"},
                 {"--force", &options_.force, "With --old-versions, keep only the current version"},
                 {"--dry-run", &options_.dry_run, "Only say what would be deleted"},
                 note_option(note_)}};
    }

    int run(const Globals& globals) override {
        const KernelName kernel = parse_kernel_name(name_, hash_);
        name_ = kernel.name;
        options_.version = kernel.version;
        options_.label = own_label(kernel.folder, note_);
        const bool with_lists = !globals.json || options_.dry_run;
        const Json deleted = globals.server.empty()
                                 ? deletion_json(delete_locally(globals), with_lists)
                                 : delete_remotely(globals, with_lists);
        if (globals.json) {
            fmt::print("{}\n", dump_json(deleted));
            return 0;
        }
        fmt::print("{} from {}: versions {}, trials {}.\n",
                   options_.dry_run ? "Would delete" : "Deleted", name_,
                   deleted.at("versions").dump(), deleted.at("trials").dump());
        print_versions(deleted.at("removed"));
        if (!deleted.at("kept").empty()) {
            fmt::print("Kept, unless --force is given:\n");
            print_versions(deleted.at("kept"));
        }
        return 0;
    }

private:
    Deleted delete_locally(const Globals& globals) const {
        // On a full disk, even opening the store to write needs room.
        const ReleasedReserve room(store_file(globals));
        Store store = open_store(globals);
        return delete_and_withdraw(store, name_, options_);
    }

    Json delete_remotely(const Globals& globals, bool with_lists) const {
        return ask_daemon(
            globals, options_.label, "DELETE",
            fmt::format("{}?versions={}&force={}&dry_run={}&list={}{}", kernel_target(name_),
                        options_.only_old_versions ? "old" : "all", options_.force,
                        options_.dry_run, with_lists, hash_query(options_.version)));
    }

    std::string name_;
    std::string hash_;
    std::string note_;
    DeleteOptions options_;
};

const Registration<DeleteCommand> delete_registration;

}  // namespace
}  // namespace warpfit::cli
