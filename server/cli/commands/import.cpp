#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "formats/foreign_names.hpp"
#include "formats/recording.hpp"
#include "options/open_store.hpp"
#include "protocol/core_json.hpp"

namespace warpfit::cli {
namespace {

/// Other tools give only a device's name. A device that the store knows by it lends its key.
std::string key_of_device(Store& store, const std::string& name) {
    for (const DeviceInfo& device : store.devices()) {
        if (device.device_class.model == name && device.device_class.slice.empty()) {
            return device.device_class.key();
        }
    }
    const std::string lower = lower_case(name);
    const bool amd = std::ranges::any_of(std::array{"amd", "radeon", "instinct"}, [&](auto word) {
        return lower.find(word) != std::string::npos;
    });
    return DeviceClass{amd ? Backend::hip : Backend::cuda, "unknown", name.substr(0, 128)}.key();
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
std::string version_of(const std::string& name, const Recording& recording) {
    Hasher hasher;
    hasher.add("imported").add(name);
    for (const auto& entry : recording.trials.front().config) {
        hasher.add(entry.first);
    }
    return hasher.hash();
}

bool is_faster(const Trial& trial, const Trial& other) {
    return trial.timed() && (!other.timed() || trial.timing.time_us < other.timing.time_us);
}

/// Stores each config's fastest trial, unless the series has one as fast. Returns how many.
std::size_t merge(Store& store, const Series& series, const std::vector<Trial>& trials) {
    std::map<Config, Trial> kept;
    for (Trial& trial : store.trials(series.id)) {
        kept[trial.config] = std::move(trial);
    }
    std::vector<Trial> news;
    for (Trial trial : trials) {
        trial.finalist = trial.tied = false;
        const auto [known, fresh] = kept.emplace(trial.config, trial);
        if (fresh || is_faster(trial, known->second)) {
            news.push_back(known->second = trial);
        }
    }
    if (!news.empty()) {
        store.put_trials(series.id, news);
        if (const auto best = store.fastest_trials(series.id, 1); !best.empty()) {
            store.conclude(series.id, {}, {.winner = best[0].config, .baseline = best[0].config});
        }
    }
    return news.size();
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
        if (!globals.server.empty()) {
            throw InputError("import writes to a store; run it on the daemon's machine, with --db");
        }
        const std::vector<Recording> recordings = read();
        Store store = open_store(globals);
        Transaction transaction(store);
        Json imported = Json::array();
        for (const Recording& recording : recordings) {
            imported.push_back(import(store, recording));
        }
        transaction.commit();
        print(globals, imported);
        return 0;
    }

private:
    /// The file's recordings, with the gaps filled from the options or from the file's name.
    std::vector<Recording> read() const {
        if (!kernel_.empty() && kernel_name_for(kernel_) != kernel_) {
            throw InputError("--kernel: a name is made of letters, digits and \"_.-\"");
        }
        const Size size = parse_size(size_);
        std::vector<Recording> recordings = read_recordings(file_);
        std::erase_if(recordings, [](const Recording& each) { return each.trials.empty(); });
        if (recordings.empty()) {
            throw InputError(file_ + ": the file holds no results");
        }
        if (recordings.size() > 1 && (!device_.empty() || !size.empty())) {
            throw InputError(file_ +
                             ": the file holds several devices or sizes, so --device and "
                             "--size would mix them");
        }
        const std::string stem = std::filesystem::path(file_).stem().stem();
        for (Recording& each : recordings) {
            each.kernel = kernel_name_for(!kernel_.empty()       ? kernel_
                                          : !each.kernel.empty() ? each.kernel
                                                                 : stem);
            if (!device_.empty() || each.device.empty()) {
                each.device = device_.empty() ? stem : device_;
                each.device_key = std::ranges::count(device_, '/') >= 3 ? device_ : "";
            }
            if (!each.device_key.empty()) {
                each.device_key = parse_device_key(each.device_key).key();
            }
            if (!size.empty()) {
                each.size = size;
                each.extents.clear();
            }
        }
        return recordings;
    }

    Json import(Store& store, const Recording& recording) const {
        const std::string& name = recording.kernel;
        const SeriesKey key{.kernel_hash = version_of(name, recording),
                            .device_key = recording.device_key.empty()
                                              ? key_of_device(store, recording.device)
                                              : recording.device_key,
                            .size = size_of(recording, registered_axes(store, name)),
                            .timer = Timer::imported};
        std::optional<Series> series = store.find_series(key);
        if (!series) {
            store.put_imported_kernel(name, key.kernel_hash);
            series = store.open_series(key, std::filesystem::path(file_).filename());
        }
        return {{"kernel", name},
                {"format", recording.format},
                {"device", key.device_key},
                {"size", key.size},
                {"trials", recording.trials.size()},
                {"stored", merge(store, *series, recording.trials)},
                {"interrupted", recording.interrupted}};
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
};

const Registration<ImportCommand> import_registration;

}  // namespace
}  // namespace warpfit::cli
