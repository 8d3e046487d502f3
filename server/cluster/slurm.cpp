#include "cluster/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

std::string shell_word(std::string_view text) {
    return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

ProgramOutput call_slurm(const std::vector<std::string>& words) {
    try {
        return output_of(words);
    } catch (const NotFound& error) {
        throw Failure(fmt::format("{}; this needs a machine with Slurm's commands", error.what()));
    }
}

std::string ask_slurm(const std::vector<std::string>& words) {
    const ProgramOutput reply = call_slurm(words);
    if (reply.status != 0) {
        throw Failure(fmt::format("{} failed: {}", words[0], trim(reply.errors)));
    }
    return reply.output;
}

std::optional<std::size_t> number_after(std::string_view config, std::string_view label) {
    const std::size_t digits = config.find_first_of("0123456789", config.find(label));
    std::size_t number = 0;
    if (digits == config.npos) {
        return std::nullopt;
    }
    std::from_chars(&config[digits], config.data() + config.size(), number);
    return number;
}

/// The most tasks in one job array. A site bounds both their indices and their number.
std::size_t array_limit() {
    const std::string config = ask_slurm({"scontrol", "show", "config"});
    const std::size_t indices = number_after(config, "\nMaxArraySize").value_or(0);
    const std::size_t limit =
        std::min(indices, number_after(config, "max_array_tasks=").value_or(indices));
    if (limit == 0) {
        throw Failure("this cluster allows no job arrays (MaxArraySize, max_array_tasks)");
    }
    return limit;
}

/// The line of a batch script for an option such as `--mem=8G`, whose dashes may be left out.
std::string directive(std::string_view option) {
    option.remove_prefix(option.starts_with("--") ? 2 : 0);
    const std::string_view name = option.substr(0, option.find('='));
    const std::string_view value = option.substr(std::min(option.size(), name.size() + 1));
    if (name.size() < 2 || name.front() == '-' ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != name.npos) {
        throw InputError(fmt::format(
            "--sbatch {:?}: give one of sbatch's long options, as in --sbatch mem=8G", option));
    }
    // These decide which tasks run, or where `collect` finds them. sbatch takes any start of
    // an option's name for the option.
    for (const std::string_view ours : {"array", "chdir", "clusters", "output", "wrap"}) {
        if (ours.starts_with(name)) {
            throw InputError(fmt::format("--{}: warpfit cannot follow a job that has it", name));
        }
    }
    const auto is_unsafe = [](unsigned char letter) {
        return std::iscntrl(letter) != 0 || letter == '"' || letter == '\\';
    };
    if (std::ranges::any_of(value, is_unsafe)) {
        throw InputError(fmt::format(
            "--{}: {:?} holds a double quote, a backslash or a control character", name, value));
    }
    return value.find_first_of(" #'") == value.npos
               ? fmt::format("#SBATCH --{}\n", option)
               : fmt::format("#SBATCH --{}=\"{}\"\n", name, value);
}

/// `0-3,7`, from ascending numbers.
std::string index_ranges(const std::vector<std::size_t>& indices) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
            ++last;
        }
        ranges.push_back(first == last ? std::to_string(indices[first])
                                       : fmt::format("{}-{}", indices[first], indices[last]));
    }
    return fmt::format("{}", fmt::join(ranges, ","));
}

/// Slurm expands `%` in the whole path of a log.
std::string output_option(const Job& job, const std::string& pattern) {
    const std::string folder = job.folder;
    return fmt::format("--output={}/logs/{}.log", fmt::join(split(folder, '%'), "%%"), pattern);
}

std::string recorded_ids(const Job& job) {
    const std::filesystem::path file = job.folder / "slurm-ids";
    return std::filesystem::exists(file) ? read_file(file, 16 << 20) : "";
}

std::string sbatch(const Job& job, const std::vector<std::string>& options,
                   const std::string& argument) {
    std::vector<std::string> words = {"sbatch", "--parsable", "--chdir=" + job.folder.string()};
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {job.folder / "task.sh", argument});
    // With --wait, sbatch exits with the job's status, so only a missing id means a refusal.
    const ProgramOutput reply = call_slurm(words);
    const std::string id = reply.output.substr(0, reply.output.find_first_not_of("0123456789"));
    if (id.empty()) {
        throw Failure(fmt::format("sbatch failed: {}", trim(reply.errors)));
    }
    write_file(job.folder / "slurm-ids", recorded_ids(job) + id + '\n');
    return id;
}

}  // namespace

std::string batch_script(const Job& job, const std::vector<std::string>& options) {
    std::string script =
        "#!/bin/sh\n#SBATCH --job-name=warpfit\n#SBATCH --requeue\n#SBATCH --open-mode=append\n";
    for (const std::string& option : options) {
        script += directive(option);
    }
    return script + fmt::format(
                        "# $1 is `final`, or the number of the task at this array's index 0.\n"
                        "task=$1\n"
                        "[ \"$task\" = final ] || task=$((task + SLURM_ARRAY_TASK_ID))\n"
                        "exec {} task {} \"$task\"\n",
                        shell_word(std::filesystem::read_symlink("/proc/self/exe").string()),
                        shell_word(job.folder.string()));
}

std::vector<std::string> submit_tasks(const Job& job, const std::vector<std::size_t>& tasks,
                                      bool wait) {
    const std::size_t limit = array_limit();
    std::map<std::size_t, std::vector<std::size_t>> arrays;
    for (const std::size_t task : tasks) {
        arrays[task / limit * limit].push_back(task % limit);
        job.unmark(std::to_string(task));
    }
    job.unmark(final_task);
    std::vector<std::string> ids;
    ids.reserve(arrays.size() + 1);
    for (const auto& [first, indices] : arrays) {
        ids.push_back(sbatch(
            job,
            {"--array=" + index_ranges(indices), output_option(job, fmt::format("{}+%a", first))},
            std::to_string(first)));
    }
    std::vector<std::string> options = {output_option(job, final_task)};
    if (!ids.empty()) {
        options.push_back(fmt::format("--dependency=afterany:{}", fmt::join(ids, ":")));
    }
    if (wait) {
        options.emplace_back("--wait");
    }
    ids.push_back(sbatch(job, options, final_task));
    return ids;
}

bool is_under_way(const Job& job) {
    const std::string ids = recorded_ids(job);
    const std::vector<std::string_view> ours = split(trim(ids), '\n');
    // Without --all, squeue leaves out hidden partitions.
    const std::string queued = ask_slurm({"squeue", "--all", "--noheader", "--format=%F"});
    return std::ranges::any_of(split(trim(queued), '\n'), [&](std::string_view id) {
        return !id.empty() && std::ranges::count(ours, id) > 0;
    });
}

}  // namespace warpfit
