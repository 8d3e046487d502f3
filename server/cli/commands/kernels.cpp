#include <fmt/format.h>

#include "api/documents.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"
#include "options/open_store.hpp"
#include "remote.hpp"
#include "text/table.hpp"
#include "transport/http_client.hpp"
#include "tune/spec_check.hpp"
#include "worker/devices.hpp"

namespace warpfit::cli {
namespace {

class RegisterCommand : public Command {
public:
    Usage usage() override {
        return {"register",
                "Store a kernel's spec and files, so that a daemon can sweep it",
                "warpfit register kernels/stencil --server localhost:7878",
                {{"SPEC", &spec_, "A kernel.json, its folder, or a T1 spec", "", true}}};
    }

    int run(const Globals& globals) override {
        const Spec spec = load_any_spec(spec_);
        const Json kernel = globals.server.empty() ? register_locally(globals, spec)
                                                   : register_remotely(globals, spec);
        fmt::print("{}\n", globals.json ? dump_json(kernel)
                                        : fmt::format("{} is registered as version {:.8}.",
                                                      spec.name, spec.hash));
        return 0;
    }

private:
    static Json register_locally(const Globals& globals, const Spec& spec) {
        check_spec(spec, list_devices());
        Store store = open_store(globals);
        store.put_kernel(spec);
        return store.kernel_entry(spec.name);
    }

    std::string spec_;
};

class KernelsCommand : public Command {
public:
    Usage usage() override { return {"kernels", "List the stored kernels", "warpfit kernels"}; }

    int run(const Globals& globals) override {
        const Json kernels = globals.server.empty() ? Json(open_store(globals).kernels())
                                                    : all_pages(globals, "kernels");
        std::vector<std::vector<std::string>> rows = {
            {"name", "version", "trials", "older versions"}};
        for (const Json& kernel : kernels) {
            rows.push_back({kernel.at("name"), kernel.at("hash").get<std::string>().substr(0, 8),
                            kernel.at("trial_count").dump(),
                            std::to_string(kernel.at("version_count").get<int>() - 1)});
        }
        fmt::print("{}", globals.json      ? dump_json({{"kernels", kernels}}) + '\n'
                         : kernels.empty() ? "No kernel is stored; `warpfit tune SPEC` adds one.\n"
                                           : format_table(rows));
        return 0;
    }
};

class DeleteCommand : public Command {
public:
    Usage usage() override {
        return {"delete",
                "Delete a kernel and its results for good",
                "warpfit delete stencil --old-versions",
                {{"NAME", &name_, "The kernel", "", true},
                 {"--old-versions", &old_versions_, "Keep the current version and its results"}}};
    }

    int run(const Globals& globals) override {
        const Json deleted =
            globals.server.empty()
                ? delete_locally(globals)
                : call_daemon(globals, "DELETE",
                              kernel_target(name_) + (old_versions_ ? "?versions=old" : ""));
        fmt::print("{}\n", globals.json ? dump_json(deleted)
                                        : fmt::format("Deleted from {}: versions {}, trials {}.",
                                                      name_, deleted.at("versions").dump(),
                                                      deleted.at("trials").dump()));
        return 0;
    }

private:
    Json delete_locally(const Globals& globals) const {
        Store store = open_store(globals);
        if (has_unfinished_sweep(store, name_)) {
            throw InputError(name_ + " has a sweep in the daemon's queue; cancel that first");
        }
        return delete_kernel(store, name_, old_versions_);
    }

    std::string name_;
    bool old_versions_ = false;
};

const Registration<RegisterCommand> register_registration;
const Registration<KernelsCommand> kernels_registration;
const Registration<DeleteCommand> delete_registration;

}  // namespace
}  // namespace warpfit::cli
