#include "cluster/job.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "protocol/sweep_json.hpp"
#include "store/packed_spec.hpp"
#include "store/upkeep.hpp"

namespace warpfit {
namespace {

/// A task that has finished has tried at least the default config.
bool holds_trials(const std::filesystem::path& file) {
    if (!std::filesystem::exists(file)) {
        return false;
    }
    Store store(file);
    return store_totals(store).trials > 0;
}

}  // namespace
namespace {

constexpr int job_format = 1;

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobPart, kernel, name, size)

Job Job::open(const std::filesystem::path& folder) {
    const std::filesystem::path file = folder / "job.json";
    const Json json = parse_json(read_file(file, 64 << 20), file.string());
    try {
        if (json.at("format") != job_format) {
            throw InputError(file.string() + ": a newer warpfit wrote it");
        }
        return {std::filesystem::absolute(folder), json.at("parts"), json.at("shards"),
                read_sweep_request(Field::parse_request(dump_json(json.at("request"))))};
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{}: it is not what `warpfit submit` writes: {}",
                                     file.string(), error.what()));
    }
}

void Job::create(const std::vector<Spec>& specs, const std::string& script) const {
    for (std::size_t kernel = 0; kernel < specs.size(); ++kernel) {
        write_file(folder / "specs" / std::to_string(kernel), pack_spec_files(specs[kernel].files));
    }
    for (const char* below : {"logs", "stores"}) {
        std::filesystem::create_directories(folder / below);
    }
    write_file(folder / "task.sh", script);
    write_file(
        folder / "job.json",
        dump_json(
            {{"format", job_format}, {"parts", parts}, {"shards", shards}, {"request", request}},
            1));
}

Spec Job::spec(const JobPart& part) const {
    return parse_spec(
        unpack_spec_files(read_file(folder / "specs" / std::to_string(part.kernel), 1 << 30)),
        Trust::local);
}

std::filesystem::path Job::store_file(const std::string& task) const {
    return folder / "stores" / (task + ".db");
}

bool Job::is_done(const std::string& task) const {
    return std::filesystem::exists(folder / "done" / task) && holds_trials(store_file(task));
}

std::optional<std::string> Job::failure(const std::string& task) const {
    if (std::filesystem::exists(folder / "done" / task) && !is_done(task)) {
        return fmt::format("it had finished, but its store {} is gone or empty",
                           store_file(task).string());
    }
    const std::filesystem::path file = folder / "failed" / task;
    return std::filesystem::exists(file) ? std::optional(read_file(file, 16 << 20)) : std::nullopt;
}

std::vector<std::size_t> Job::unfinished() const {
    std::vector<std::size_t> tasks;
    for (std::size_t task = 0; task < task_count(); ++task) {
        if (!is_done(std::to_string(task))) {
            tasks.push_back(task);
        }
    }
    return tasks;
}

void Job::mark_done(const std::string& task) const { write_file(folder / "done" / task, ""); }

void Job::mark_failed(const std::string& task, const std::string& why) const {
    write_file(folder / "failed" / task, why);
}

void Job::unmark(const std::string& task) const {
    std::filesystem::remove(folder / "done" / task);
    std::filesystem::remove(folder / "failed" / task);
}

}  // namespace warpfit
