#include "export/bundle.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "remote.hpp"
#include "transport/http_client.hpp"

namespace warpfit::cli {
namespace {

/// The store, or the daemon that --server names.
class BundleSource {
public:
    explicit BundleSource(const Globals& globals) : globals_(globals) {
        if (globals.server.empty()) {
            store_.emplace(open_store(globals));
        }
    }

    std::vector<KernelName> kernels() {
        std::vector<KernelName> names;
        if (store_) {
            for (const KernelEntry& entry : store_->kernels()) {
                names.push_back({entry.name});
            }
            return names;
        }
        for (std::string query;;) {
            const Json page = call_daemon(globals_, "GET", "/v1/kernels" + query);
            for (const Json& kernel : page.at("kernels")) {
                names.push_back({kernel.at("name")});
            }
            if (page.at("next").is_null()) {
                return names;
            }
            query = "?after=" + url_encode(page.at("next").get<std::string>());
        }
    }

    Bundle bundle(const KernelName& kernel, const std::string& device) {
        if (store_) {
            return stored_bundle(*store_, kernel.name, device, kernel.version);
        }
        const std::string target = kernel_target(kernel.name) +
                                   "/bundle?device=" + url_encode(device) +
                                   hash_query(kernel.version);
        return decode_bundle(call_daemon_for_bytes(globals_, "GET", target), globals_.server);
    }

private:
    const Globals& globals_;
    std::optional<Store> store_;
};

}  // namespace

void export_bundle(const Globals& globals, const std::vector<KernelName>& names,
                   const std::string& device, const std::string& file) {
    BundleSource source(globals);
    std::vector<std::string> held;
    Bundle all;
    for (const KernelName& kernel : names.empty() ? source.kernels() : names) {
        try {
            Bundle one = source.bundle(kernel, device);
            const auto namesake = std::ranges::find(all.tables, kernel.name, &PlanTable::kernel);
            if (namesake != all.tables.end() && !one.tables.empty() &&
                namesake->hash != one.tables.at(0).hash) {
                throw InputError(kernel.name + ": a bundle holds one version of each kernel");
            }
            if (std::ranges::count(held, kernel.name) == 0) {
                std::ranges::move(one.tables, std::back_inserter(all.tables));
                std::ranges::move(one.variants, std::back_inserter(all.variants));
                held.push_back(kernel.name);
            }
        } catch (const NotFound&) {
            if (!names.empty()) {
                throw;
            }
        }
    }
    if (held.empty()) {
        throw InputError("no kernel has been tuned, so there is nothing to put in a bundle");
    }
    const std::string bytes = encode_bundle(all);
    if (bytes.size() > max_bundle_bytes) {
        throw InputError("a bundle holds at most 1 GiB; name fewer kernels, or one --device");
    }
    write_file(file, bytes);
    fmt::print("{}\n",
               globals.json
                   ? dump_json({{"file", file}, {"kernels", held}, {"bytes", bytes.size()}})
                   : printable(fmt::format("Wrote {}: {}, with {} compiled variant(s).", file,
                                           fmt::join(held, ", "), all.variants.size())));
}

}  // namespace warpfit::cli
