#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "formats/foreign_names.hpp"
#include "formats/recording.hpp"
#include "options/open_store.hpp"
#include "protocol/core_json.hpp"
#include "store/staging.hpp"

namespace warpfit::cli {
namespace {

/// Other tools give only a device's name. A device that the store knows by it lends its key.
std::string key_of_device(Store& store, const std::string& name) {
    for (const DeviceInfo& device : store.devices()) {
        if (device.device_class.model == name && device.device_class.slice.empty()) {
            return device.device_class.key();
        }
    }
    return device_class_for(name).key();
}

/// Extents take the names of the registered kernel's axes, if it has as many.
Size size_of(const Recording& recording, const std::vector<std::string>& axes) {
    Size size = recording.size;
    for (std::size_t at = 0; at < recording.extents.size(); ++at) {
        size[axes.size() == recording.extents.size() ? axes[at] : positional_axis(at)] =
            recording.extents[at];
    }
    return size;
}

std::vector<std::string> registered_axes(Store& store, const std::string& name) {
    const std::vector<std::string> versions = store.kernel_versions(name);
    const auto spec = versions.empty() ? std::nullopt : store.kernel_version(name, versions[0]);
    return spec ? spec->rules.formulas().axes : std::vector<std::string>();
}

/// Imports of one kernel with the same tunables are one version of it.
std::string version_of(const std::string& name, const Config& config) {
    Hasher hasher;
    hasher.add("imported").add(name);
    for (const auto& entry : config) {
        hasher.add(entry.first);
    }
    return hasher.hash();
}

/// One of the file's recordings, on its way into a series.
struct Import {
    std::string kernel;
    std::size_t target = 0;  ///< In the Staging.
    bool is_new_series = false;
    std::int64_t trials_read = 0;
    std::optional<Trial> fastest;  ///< Of those that are `ok`.

    void count(const Trial& trial) {
        ++trials_read;
        if (trial.status == TrialStatus::ok &&
            (!fastest || trial.timing.time_us < fastest->timing.time_us)) {
            fastest = trial;
            fastest->finalist = fastest->tied = false;
        }
    }
};

/// Names the series' fastest trial its winner. The file's fastest may not have reached it yet.
void conclude(Store& store, std::int64_t series, const Import& import) {
    std::vector<Trial> best = store.fastest_trials(series, 1);
    if (import.fastest &&
        (best.empty() || import.fastest->timing.time_us < best[0].timing.time_us)) {
        best = {*import.fastest};
    }
    if (!best.empty()) {
        store.conclude(series, best, {.winner = best[0].config, .baseline = best[0].config});
    }
}

void refuse_store(const std::string& file) {
    // A pipe is left unread, since it can be read only once.
    if (std::error_code absent; std::filesystem::is_regular_file(file, absent)) {
        const std::string_view magic = "SQLite format 3";
        std::string start(magic.size(), ' ');
        std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
        if (start == magic) {
            throw InputError(file +
                             ": this is a database, not another tuner's results; `warpfit merge` "
                             "takes a warpfit store's results into this one");
        }
    }
}

class ImportCommand : public Command {
public:
    Usage usage() override {
        return {"import",
                "Store another tuner's results, for reports and to seed searches",
                "warpfit import convolution_cache.json\n"
                "warpfit import results_T4.json.gz --kernel blur --device 'NVIDIA A100'",
                {{"FILE", &file_, "A Kernel Tuner cache, T4 results or Kernel Launcher wisdom", "",
                  true},
                 {"--kernel", &kernel_, "Store under this name, not the file's own", "NAME"},
                 {"--device", &device_, "The name or key of the device that was measured", "NAME"},
                 {"--size", &size_, "The size that was measured", "AXIS=N,..."}}};
    }

    int run(const Globals& globals) override {
        refuse_store(file_);
        if (!globals.server.empty()) {
            throw InputError("import writes to a store; run it on the daemon's machine, with --db");
        }
        if (!kernel_.empty() && kernel_name_for(kernel_) != kernel_) {
            throw InputError("--kernel: a name is made of letters, digits and \"_.-\"");
        }
        given_size_ = parse_size(size_);
        Store store = open_store_to_write(globals);
        Staging staging(store);
        const std::vector<Recording> recordings = stage(store, staging);
        staging.publish([&] {
            for (const auto& [number, import] : imports_) {
                const Staging::Target& target = staging.target(import.target);
                if (import.is_new_series || store.kernel_versions(import.kernel).empty()) {
                    store.put_imported_kernel(import.kernel, target.key.kernel_hash);
                }
                if (target.added > 0) {
                    conclude(store, target.series, import);
                }
            }
        });
        Json imported = Json::array();
        for (const auto& [number, import] : imports_) {
            const Staging::Target& target = staging.target(import.target);
            imported.push_back({{"kernel", import.kernel},
                                {"format", recordings.at(number).format},
                                {"device", target.key.device_key},
                                {"size", target.key.size},
                                {"trials", import.trials_read},
                                {"stored", target.added},
                                {"interrupted", recordings.at(number).interrupted}});
        }
        print(globals, imported);
        return 0;
    }

private:
    std::vector<Recording> stage(Store& store, Staging& staging) {
        const auto add = [&](std::size_t number, const Recording& recording, Trial trial) {
            if (!imports_.contains(number)) {
                if (!imports_.empty() && (!device_.empty() || !given_size_.empty())) {
                    throw InputError(
                        "the file holds several devices or sizes, so --device and --size would mix "
                        "them");
                }
                imports_[number] = start(store, staging, completed(recording), trial.config);
            }
            Import& import = imports_[number];
            import.count(trial);
            staging.add(import.target, std::move(trial));
        };
        std::vector<Recording> recordings = stream_recordings(file_, add);
        if (imports_.empty()) {
            throw InputError(file_ + ": the file holds no results");
        }
        return recordings;
    }

    /// The recording with the options applied, and its gaps filled from the file's name.
    Recording completed(Recording recording) const {
        const std::string stem = std::filesystem::path(file_).stem().stem();
        recording.kernel = kernel_name_for(!kernel_.empty()            ? kernel_
                                           : !recording.kernel.empty() ? recording.kernel
                                                                       : stem);
        if (!device_.empty() || recording.device.empty()) {
            recording.device = device_.empty() ? stem : device_;
            recording.device_key = std::ranges::count(device_, '/') >= 3 ? device_ : "";
        }
        if (!given_size_.empty()) {
            recording.size = given_size_;
            recording.extents.clear();
        }
        return recording;
    }

    Import start(Store& store, Staging& staging, const Recording& recording,
                 const Config& first) const {
        const std::string& name = recording.kernel;
        const SeriesKey key{.kernel_hash = version_of(name, first),
                            .device_key = recording.device_key.empty()
                                              ? key_of_device(store, recording.device)
                                              : parse_device_key(recording.device_key).key(),
                            .size = size_of(recording, registered_axes(store, name)),
                            .timer = Timer::imported};
        return {.kernel = name,
                .target = staging.add_target({key, std::filesystem::path(file_).filename()}),
                .is_new_series = !store.find_series(key)};
    }

    static void print(const Globals& globals, const Json& imported) {
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"imported", imported}}, 2));
            return;
        }
        for (const Json& each : imported) {
            const std::string size = printable(to_string(each["size"].get<Size>()));
            fmt::print("{} on {}{}{}: read {} trials, and stored {} as imported.{}\n",
                       each["kernel"].get<std::string>(), each["device"].get<std::string>(),
                       size.empty() ? "" : " at ", size, each["trials"].get<std::size_t>(),
                       each["stored"].get<std::size_t>(),
                       each["interrupted"] ? " The file ends early." : "");
        }
    }

    std::string file_;
    std::string kernel_;
    std::string device_;
    std::string size_;
    Size given_size_;
    std::map<std::size_t, Import> imports_;  ///< By the number of the recording.
};

const Registration<ImportCommand> import_registration;

}  // namespace
}  // namespace warpfit::cli
