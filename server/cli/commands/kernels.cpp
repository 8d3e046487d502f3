#include <fmt/format.h>

#include "api/documents.hpp"
#include "check/spec_check.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"
#include "options/open_store.hpp"
#include "remote.hpp"
#include "text/table.hpp"
#include "transport/http_client.hpp"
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
        Store store = open_store_to_write(globals);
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

const Registration<RegisterCommand> register_registration;
const Registration<KernelsCommand> kernels_registration;

}  // namespace
}  // namespace warpfit::cli
