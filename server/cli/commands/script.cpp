#include <sys/prctl.h>

#include <csignal>

#include "command.hpp"
#include "compile/compile_pool.hpp"
#include "interrupt.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "protocol/sweep_json.hpp"
#include "script/script_hooks.hpp"
#include "sweep/stored_sweep.hpp"
#include "tune/preconditions.hpp"

namespace warpfit::cli {
namespace {

/// What the Python package runs: a sweep, or one run of a kernel, that a script takes part in.
class ScriptCommand final : public Command {
public:
    Usage usage() override {
        return {.name = "script", .options = {{"SPEC", &spec_, "The script's spec", "", true}}};
    }

    int run(const Globals& globals) override {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        const Json job = Conversation::listen();
        const SweepRequest request =
            read_sweep_request(Field::parse_request(dump_json(job.at("request"))));
        const Spec spec = load_spec(spec_);
        ScriptHooks script(job);
        Conversation::say("end", job.value("once", false)
                                     ? run_once(spec, request, script.hooks(), job)
                                     : sweep(globals, spec, request, script.hooks()));
        return 0;
    }

private:
    static Json sweep(const Globals& globals, const Spec& spec, const SweepRequest& request,
                      const SweepHooks& hooks) {
        Store store = open_store_to_write(globals);
        SweepResult result = run_stored_sweep(store, spec, request, {}, stop_on_interrupt(),
                                              std::nullopt, {}, hooks);
        if (result.stopped) {
            throw Stopped();
        }
        if (result.results.at(0).verdict) {
            fill_client_cache(store, spec.name);
        }
        return result;
    }

    /// Runs the default config, and saves its outputs in the job's folder. Nothing is stored.
    static Json run_once(const Spec& spec, const SweepRequest& request, const SweepHooks& hooks,
                         const Json& job) {
        const std::stop_token stop = stop_on_interrupt();
        Worker worker({}, stop);
        const DeviceInfo device = devices_for(worker, spec, request.device).front();
        check_size(spec, spec.sizes, device);
        CompilePool compilers(spec, target_of(device), toolchain_of(device), stop, {},
                              hooks.edit_request);
        const CompilePool::Future build = compilers.compile(spec.default_config);
        const CompilePool::Future checker = compilers.checker();
        worker.choose_device(device, Timer::events);
        worker.open_device();
        check_default(spec, device.device_class.backend, build.get().compiled);
        if (!checker.get().compiled.variant) {
            throw Failure("the kernel that checks outputs does not compile:\n" +
                          checker.get().compiled.log);
        }
        worker.open_trial_runner(spec.files, *checker.get().compiled.variant);
        worker.prepare({spec.sizes});
        if (const Trial trial = worker.select(spec.default_config, build.get().compiled).trial;
            trial.status != TrialStatus::ok) {
            throw InputError("the kernel cannot launch: " + trial.reason);
        }
        if (const Verification run = worker.verify(/*adopt=*/false, request.timeout_s);
            run.status != TrialStatus::ok) {
            throw Failure("the kernel fails: " + run.reason);
        }
        worker.save_arrays(job.at("outputs").get<std::vector<std::size_t>>(),
                           job.at("folder").get<std::string>());
        return {{"device", device}};
    }

    std::string spec_;
};

const Registration<ScriptCommand> script_registration;

}  // namespace
}  // namespace warpfit::cli
