#include <fmt/format.h>

#include "api/documents.hpp"
#include "check/spec_check.hpp"
#include "command.hpp"
#include "export/bundle_contents.hpp"
#include "formats/any_spec.hpp"
#include "options/kernel_name.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "plans/stored_table.hpp"
#include "remote.hpp"
#include "store/versions.hpp"
#include "text/table.hpp"
#include "transport/http_client.hpp"
#include "worker/devices.hpp"

namespace warpfit::cli {
namespace {

class RegisterCommand : public Command {
public:
    Usage usage() override {
        return {"register",
                "Make a spec, or a stored version, the one that is served",
                "warpfit register kernels/stencil --server localhost:7878\n"
                "warpfit register stencil@1a2b3c4d --note 'back to the last release'",
                {{"SPEC", &spec_, "A kernel.json, its folder, a T1 spec, or NAME@HASH", "", true},
                 hash_option(hash_),
                 note_option(note_)}};
    }

    int run(const Globals& globals) override {
        std::error_code absent;
        const bool names_version = !hash_.empty() || (spec_.find('@') != spec_.npos &&
                                                      !std::filesystem::exists(spec_, absent));
        const Json kernel = names_version ? register_version(globals) : register_spec(globals);
        fmt::print("{}\n", globals.json ? dump_json(kernel)
                                        : fmt::format("{} is registered as version {:.8}.",
                                                      kernel.at("name").get<std::string>(),
                                                      kernel.at("hash").get<std::string>()));
        if (kernel.value("trial_count", 0) == 0 && kernel.value("version_count", 0) > 1) {
            fmt::print(stderr,
                       "warpfit: this version is untuned, so applications now get its default. "
                       "`warpfit history` lists the versions to go back to.\n");
        }
        return 0;
    }

private:
    Json register_spec(const Globals& globals) const {
        const Spec spec = load_any_spec(spec_);
        const Label label = own_label(spec_folder(spec_), note_);
        if (!globals.server.empty()) {
            return register_remotely(globals, spec, label);
        }
        check_spec(spec, list_devices());
        Store store = open_store_to_write(globals);
        return register_locally(store, spec, label);
    }

    Json register_version(const Globals& globals) const {
        const KernelName kernel = parse_kernel_name(spec_, hash_);
        const Label label = own_label(kernel.folder, note_);
        if (!globals.server.empty()) {
            return ask_daemon(globals, label, "PUT", kernel_target(kernel.name) + "/current",
                              {{"hash", kernel.version}});
        }
        Store store = open_store_to_write(globals);
        return register_locally(store, spec_of_version(store, kernel.name, kernel.version), label);
    }

    static Json register_locally(Store& store, const Spec& spec, const Label& label) {
        store.put_kernel(spec, std::nullopt, label);
        if (!tuned_devices(store, spec.hash).empty()) {
            fill_client_cache(store, spec.name);
        }
        return store.kernel_entry(spec.name);
    }

    std::string spec_;
    std::string hash_;
    std::string note_;
};

std::string kernels_text(const Json& kernels) {
    std::vector<std::vector<std::string>> rows = {
        {"name", "version", "trials", "older versions", "drafts"}};
    for (const Json& kernel : kernels) {
        const bool only_drafts = kernel.value("draft", false);
        const int drafts = kernel.value("draft_count", 0);
        rows.push_back(
            {kernel.at("name"),
             kernel.at("hash").get<std::string>().substr(0, 8) + (only_drafts ? " (draft)" : ""),
             kernel.at("trial_count").dump(),
             std::to_string(kernel.at("version_count").get<int>() - drafts - (only_drafts ? 0 : 1)),
             std::to_string(drafts)});
    }
    return kernels.empty() ? "No kernel is stored; `warpfit tune SPEC` adds one.\n"
                           : format_table(rows);
}

class KernelsCommand : public Command {
public:
    Usage usage() override {
        return {"kernels",
                "List the stored kernels, or those of a bundle",
                "warpfit kernels\nwarpfit kernels --bundle plans.warpfit",
                {{"--bundle", &bundle_, "List this bundle's plans instead", "FILE"}}};
    }

    int run(const Globals& globals) override {
        if (bundle_) {
            const Json plans = bundle_contents(read_bundle(*bundle_));
            fmt::print("{}",
                       globals.json ? dump_json({{"kernels", plans}}) + '\n' : bundle_text(plans));
            return 0;
        }
        const Json kernels = globals.server.empty() ? Json(open_store(globals).kernels())
                                                    : all_pages(globals, "kernels");
        fmt::print("{}",
                   globals.json ? dump_json({{"kernels", kernels}}) + '\n' : kernels_text(kernels));
        return 0;
    }

private:
    std::optional<std::string> bundle_;
};

const Registration<RegisterCommand> register_registration;
const Registration<KernelsCommand> kernels_registration;

}  // namespace
}  // namespace warpfit::cli
