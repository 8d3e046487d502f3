#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "check/spec_check.hpp"
#include "cluster/slurm.hpp"
#include "cluster/tasks.hpp"
#include "commands/collect.hpp"
#include "formats/any_spec.hpp"
#include "interrupt.hpp"
#include "options/several_specs.hpp"
#include "protocol/size_range.hpp"
#include "protocol/sweep_json.hpp"
#include "tune/sweep.hpp"

namespace warpfit::cli {
namespace {

class SubmitCommand : public Command {
public:
    Usage usage() override {
        return {
            "submit",
            "Sweep kernels on a Slurm cluster, as a job array",
            "warpfit submit kernels/gemm --shards 32 --partition gpu --gres gpu:1 --time 30\n"
            "warpfit submit --retry --folder warpfit-job",
            {{"SPEC", &specs_, "Specs, or their folders"},
             {"--folder", &folder_, "A new folder that the nodes share (default: warpfit-job)",
              "FOLDER"},
             {"--size", &sizes_, "May repeat; each kernel takes those that name its axes",
              "AXIS=N,..."},
             {"--shards", &shards_, "Split each space into this many tasks, and try all of it",
              "N"},
             {"--budget", &request_.budget, "Configs for each task to try", "N"},
             {"--exhaustive", &exhaustive_, "Try every config"},
             {"--timeout", &request_.timeout_s, "Give up on one run after this long (default 10)",
              "SECONDS"},
             {"--device", &request_.device, "On each node; default: its first GPU", "ID"},
             {"--partition", &slurm_["partition"], "For sbatch", "NAME"},
             {"--gres", &slurm_["gres"], "For sbatch, such as gpu:1", "LIST"},
             {"--constraint", &slurm_["constraint"], "For sbatch", "FEATURES"},
             {"--account", &slurm_["account"], "For sbatch", "NAME"},
             {"--time", &slurm_["time"], "For sbatch: the limit of each task", "TIME"},
             {"--cpus-per-task", &slurm_["cpus-per-task"], "For sbatch; each core compiles", "N"},
             {"--gpus", &slurm_["gpus"], "For sbatch, such as 1 or h100:1", "N"},
             {"--mem", &slurm_["mem"], "For sbatch, such as 16G", "SIZE"},
             {"--qos", &slurm_["qos"], "For sbatch", "NAME"},
             {"--sbatch", &more_for_sbatch_, "May repeat: any other long option of sbatch",
              "NAME[=VALUE]"},
             {"--dry-run", &dry_run_, "Print the script, and submit nothing"},
             {"--wait", &wait_, "Wait for the end, and then collect"},
             {"--retry", &retry_, "Submit the folder's unfinished tasks again"}}};
    }

    int run(const Globals& globals) override {
        const bool describes_job = !sizes_.empty() || shards_ != 1 || request_.budget ||
                                   exhaustive_ || !request_.device.empty() || dry_run_;
        if (retry_ != specs_.empty() || (retry_ && describes_job)) {
            throw InputError(
                "give specs to submit, or --retry with only the --folder of an earlier job");
        }
        if (retry_ && !sbatch_options().empty()) {
            throw InputError(fmt::format(
                "--retry keeps the job's options for sbatch; to change them, edit {}/task.sh",
                folder_));
        }
        const Job job = retry_ ? Job::open(folder_) : new_job();
        if (retry_ && (job.is_done(final_task) || is_under_way(job))) {
            throw InputError(folder_ + (job.is_done(final_task)
                                            ? ": all is done"
                                            : ": its tasks are still in Slurm's queue"));
        }
        if (dry_run_) {
            const std::string script = batch_script(job, sbatch_options());
            fmt::print("{}",
                       globals.json
                           ? dump_json({{"script", script}, {"tasks", job.task_count()}}) + '\n'
                           : script);
            fmt::print(stderr, "This would run as {} tasks and a final one.\n", job.task_count());
            return 0;
        }
        const std::vector<std::size_t> tasks = job.unfinished();
        const std::vector<std::string> ids = submit(job, tasks);
        if (wait_) {
            return collect_job(globals, job);
        }
        fmt::print(
            "{}\n",
            globals.json
                ? dump_json({{"folder", job.folder}, {"tasks", tasks}, {"jobs", ids}})
                : fmt::format(
                      "Submitted {} tasks and a final one, as jobs {}. Next: warpfit collect {}",
                      tasks.size(), fmt::join(ids, ", "), folder_));
        return 0;
    }

private:
    std::vector<std::string> sbatch_options() const {
        std::vector<std::string> options;
        for (const auto& [name, value] : slurm_) {
            if (!value.empty()) {
                options.push_back(fmt::format("{}={}", name, value));
            }
        }
        options.insert(options.end(), more_for_sbatch_.begin(), more_for_sbatch_.end());
        return options;
    }

    std::vector<std::string> submit(const Job& job, const std::vector<std::size_t>& tasks) const {
        try {
            return submit_tasks(job, tasks, wait_);
        } catch (const Failure&) {
            // With nothing submitted, the corrected command may use the same folder.
            if (!std::filesystem::exists(job.folder / "slurm-ids")) {
                std::filesystem::remove(job.folder / "job.json");
            }
            throw;
        }
    }

    Job new_job() {
        if (shards_ < 1 || shards_ > std::int64_t{max_tasks} || request_.budget.value_or(1) < 1) {
            throw InputError(
                fmt::format("--shards must be from 1 to {}, and --budget at least 1", max_tasks));
        }
        // A guided search cannot be split, since each of its choices depends on all results.
        request_.strategy = shards_ > 1 && request_.budget ? Strategy::random
                            : shards_ > 1 || exhaustive_   ? Strategy::exhaustive
                                                           : Strategy::guided;
        check_sweep_request(request_);
        Job job{.folder = std::filesystem::absolute(folder_),
                .shards = static_cast<int>(shards_),
                .request = request_};
        std::vector<Spec> specs;
        for (const std::string& path : specs_) {
            refuse_capture(specs.emplace_back(load_any_spec(path)));
            if (std::ranges::count(specs, specs.back().name, &Spec::name) > 1) {
                throw InputError(
                    fmt::format("{}: another spec is also named {}", path, specs.back().name));
            }
        }
        job.parts = parts_of(specs);
        if (job.task_count() > max_tasks) {
            throw InputError(
                fmt::format("this makes {} tasks; a job may have {}", job.task_count(), max_tasks));
        }
        const std::string script = batch_script(job, sbatch_options());
        if (!dry_run_) {
            if (std::filesystem::exists(job.folder / "job.json")) {
                throw InputError(
                    folder_ + ": it holds an earlier job; name another --folder, or give --retry");
            }
            job.create(specs, script);
        }
        return job;
    }

    std::vector<JobPart> parts_of(const std::vector<Spec>& specs) const {
        const std::vector<std::vector<Size>> sizes = sizes_of_each(specs, sizes_);
        std::vector<JobPart> parts;
        for (std::size_t kernel = 0; kernel < specs.size(); ++kernel) {
            for (const Size& size : sizes_to_sweep(specs[kernel], {.sizes = sizes[kernel]})) {
                parts.push_back({kernel, specs[kernel].name, size});
            }
        }
        return parts;
    }

    std::vector<std::string> specs_;
    std::string folder_ = "warpfit-job";
    std::vector<std::string> sizes_;
    std::int64_t shards_ = 1;
    SweepRequest request_;
    std::map<std::string, std::string> slurm_;
    std::vector<std::string> more_for_sbatch_;
    bool exhaustive_ = false;
    bool dry_run_ = false;
    bool wait_ = false;
    bool retry_ = false;
};

/// What the batch script runs.
class TaskCommand : public Command {
public:
    Usage usage() override {
        return {"task",
                "",
                "warpfit task warpfit-job 7",
                {{"FOLDER", &folder_, "The job's folder", "", true},
                 {"TASK", &task_, "A number, or final", "", true}}};
    }

    int run(const Globals&) override {
        const Job job = Job::open(folder_);
        const bool numbered = !task_.empty() && task_.size() < 8 &&
                              task_.find_first_not_of("0123456789") == task_.npos;
        if (task_ != final_task && !(numbered && std::stoull(task_) < job.task_count())) {
            throw InputError(
                fmt::format("the job has the tasks 0 to {} and final", job.task_count() - 1));
        }
        run_task(job, task_, stop_on_interrupt());
        return 0;
    }

private:
    std::string folder_;
    std::string task_;
};

const Registration<SubmitCommand> submit_registration;
const Registration<TaskCommand> task_registration;

}  // namespace
}  // namespace warpfit::cli
