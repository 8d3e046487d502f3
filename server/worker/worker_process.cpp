#include "worker_process/worker_process.hpp"

#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "api/occupancy_request.hpp"
#include "live/live_runner.hpp"
#include "live/rewriting_compiler.hpp"
#include "measure/trial_runner.hpp"
#include "worker/machine_faults.hpp"
#include "worker/messages.hpp"
#include "worker_process/backends.hpp"

namespace warpfit {
namespace {

Message error_reply(WorkerError kind, const char* what) {
    return {.head = {{"error", what}, {"kind", kind}}};
}

class Session {
public:
    Session(Channel& channel, std::filesystem::path scratch, std::optional<LiveJob> live_job)
        : channel_(channel), scratch_(std::move(scratch)), live_job_(std::move(live_job)) {}

    Message answer(Message request) {
        Message reply;
        try {
            Json output =
                carry_out(request.head.at("call"), request.head.at("input"), request, reply);
            reply.head["output"] = std::move(output);
        } catch (const InputError& error) {
            reply = error_reply(WorkerError::bad_input, error.what());
        } catch (const MachineFault& fault) {
            reply = error_reply(WorkerError::machine_fault, fault.what());
        } catch (const std::bad_alloc&) {
            reply = error_reply(WorkerError::machine_fault, "the worker process ran out of memory");
        } catch (const std::exception& error) {
            reply = error_reply(WorkerError::failure, error.what());
        }
        return reply;
    }

private:
    Json carry_out(WorkerCall call, const Json& input, Message& request, Message& reply) {
        switch (call) {
            case WorkerCall::devices:
                return devices(input.get<Backend>());
            case WorkerCall::find_toolkit_library:
                return find_toolkit_library(input);
            case WorkerCall::is_busy:
                return is_busy(input);
            case WorkerCall::check_host:
                if (const auto shortage = host_shortage()) {
                    throw MachineFault(*shortage);
                }
                break;
            case WorkerCall::compiler_version:
                return compiler(input).version();
            case WorkerCall::compile: {
                const CompileRequest what = unpack_request(input, request);
                return pack(compiler(what.target).compile(what, scratch_), reply);
            }
            case WorkerCall::answer_occupancy_request: {
                const Field question = Field::parse_request(request.take(input));
                return reply.attach(answer_occupancy_request(question));
            }
            case WorkerCall::list_uploaded_kernels:
                return reply.attach(
                    list_uploaded_kernels(Field::parse_request(request.take(input))));
            case WorkerCall::choose_device:
                return choose_device(input);
            case WorkerCall::open_device:
                if (!live_job_) {  // The program needs the device's memory, and opens it itself.
                    device();
                }
                break;
            case WorkerCall::inspect:
                return inspect(unpack_variant(input.at("variant"), request), input.at("launch"));
            case WorkerCall::open_trial_runner:
                open_trial_runner(input, request);
                break;
            case WorkerCall::prepare:
                runner().prepare(input);
                break;
            case WorkerCall::select:
                return runner().select(input.at("config"),
                                       unpack_compiled(input.at("compiled"), request));
            case WorkerCall::verify:
                return runner().verify(input);
            case WorkerCall::sample:
                return runner().sample(input);
            case WorkerCall::count:
                return dynamic_cast<TrialRunner&>(runner()).count();
            case WorkerCall::energy_uj:
                return dynamic_cast<TrialRunner&>(runner()).energy_uj();
            case WorkerCall::power_w:
                return dynamic_cast<TrialRunner&>(runner()).power_w();
            case WorkerCall::save_arrays:
                dynamic_cast<TrialRunner&>(runner()).save_arrays(
                    input.at("indices").get<std::vector<std::size_t>>(),
                    input.at("folder").get<std::string>());
                break;
        }
        return {};
    }

    void open_trial_runner(const Json& input, Message& request) {
        const auto on_running = [this](bool running) {
            channel_.send({.head = {{"running", running}}});
        };
        if (live_job_) {
            runner_ = std::make_unique<LiveRunner>(*live_job_, info_, scratch_, on_running,
                                                   watch_load(info_.hardware_id));
        } else {
            runner_ = std::make_unique<TrialRunner>(
                std::move(device()), info_,
                parse_spec(unpack_spec(input.at("spec"), request), Trust::local),
                unpack_variant(input.at("checker"), request), on_running);
        }
    }

    TrialSteps& runner() const {
        if (!runner_) {
            throw Failure("the worker has no trial runner open");
        }
        return *runner_;
    }

    static DeviceList devices(Backend backend) {
        try {
            return {.devices = make_platform(backend)->devices()};
        } catch (const Failure& failure) {
            return {.problem = failure.what()};
        }
    }

    Compiler& compiler(const Target& target) {
        auto& made = compilers_[dump_json(target)];
        if (!made) {
            made = live_job_ ? make_rewriting_compiler(*live_job_, make_compiler(target))
                             : make_compiler(target);
        }
        return *made;
    }

    Json choose_device(const Json& input) {
        info_ = input.at("device");
        platform_ = make_platform(info_.device_class.backend);
        const Json& wanted = input.at("timer");
        const auto choice = platform_->choose_timer(
            wanted.is_null() ? std::nullopt : std::optional(wanted.get<Timer>()));
        return {{"timer", choice.timer}, {"note", choice.note}};
    }

    std::unique_ptr<Device>& device() {
        if (!device_) {
            device_ = platform_->open(ordinal_of(info_.id));
        }
        return device_;
    }

    Inspection inspect(const Variant& variant, const Launch& launch) {
        const auto kernel = device()->load(variant);
        Inspection inspection{.resources = kernel->resources()};
        try {
            inspection.blocks_per_sm = kernel->configure(launch);
            inspection.suggested_block = kernel->suggested_block(launch.shared_bytes);
        } catch (const Failure&) {
            inspection.blocks_per_sm = 0;
        }
        return inspection;
    }

    Channel& channel_;
    std::filesystem::path scratch_;
    std::optional<LiveJob> live_job_;
    std::map<std::string, std::unique_ptr<Compiler>> compilers_;
    DeviceInfo info_;
    std::unique_ptr<Platform> platform_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<TrialSteps> runner_;
};

/// Ends the process, without the exit handlers that would wait for a kernel that never ends.
[[noreturn]] void leave(const std::filesystem::path& scratch) {
    std::error_code ignored;
    std::filesystem::remove_all(scratch, ignored);
    _exit(0);
}

/// An exception that unwinds through a driver leaves its locks held, and the worker would hang. The
/// parent knows these last words for a fault of the machine.
[[noreturn]] void die_for_lack_of_memory() {
    std::fputs("Cannot allocate memory\n", stderr);
    _exit(1);
}

}  // namespace

void serve_as_worker(const std::filesystem::path& scratch, bool background,
                     const std::filesystem::path& live_job) {
    if (struct stat status{}; fstat(worker_channel_fd, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        throw InputError("a worker is started by warpfit itself");
    }
    const rlimit no_core_files{};
    setrlimit(RLIMIT_CORE, &no_core_files);
    std::set_new_handler(die_for_lack_of_memory);
    if (live_job.empty()) {
        // A worker has one stream, and a CUDA context with one queue opens in half the time.
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
    }
    if (background) {
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
        // A compiler frees all its memory after each variant, and would fault it in again.
        mallopt(M_TRIM_THRESHOLD, 512 << 20);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TOP_PAD, 32 << 20);
    }
    // Compilers look for headers in the working folder, where users' other files may be.
    std::filesystem::current_path(scratch);
    // What nvcc or hipcc leave when they are killed goes with the scratch folder.
    setenv("TMPDIR", scratch.c_str(), /*replace=*/1);
    // However the parent ends, its end of the channel closes.
    std::thread([scratch] {
        pollfd watched{.fd = worker_channel_fd, .events = POLLRDHUP};
        while (poll(&watched, 1, -1) <= 0) {
        }
        leave(scratch);
    }).detach();

    Channel channel{Descriptor(worker_channel_fd)};
    Session session(channel, scratch,
                    live_job.empty() ? std::nullopt : std::optional(read_live_job(live_job)));
    while (auto request = channel.receive()) {
        channel.send(session.answer(std::move(*request)));
    }
    leave(scratch);
}

}  // namespace warpfit
