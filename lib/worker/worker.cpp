#include "worker/worker.hpp"

#include "worker/child.hpp"
#include "worker/messages.hpp"

namespace warpfit {
namespace {

/// For all but a run of a user's kernel. Compiling or filling large arrays can take minutes.
constexpr double patience_s = 600;

Message request(WorkerCall call, Json input = {}) {
    return {.head = {{"call", call}, {"input", std::move(input)}}};
}

Json ask(Child& child, const Message& request, double run_seconds = patience_s) {
    return child.call(request, patience_s, run_seconds).head.at("output");
}

std::string read_upload_in(Child& child, WorkerCall call, std::string body) {
    Message message = request(call);
    message.head["input"] = message.attach(std::move(body));
    Message reply = child.call(message, /*seconds=*/120);
    return reply.take(reply.head.at("output"));
}

}  // namespace

Worker::Worker(WorkerCommand command, const std::stop_token& stop, bool background)
    : command_(std::move(command)), child_(std::make_unique<Child>(command_, stop, background)) {}
Worker::Worker(Worker&&) noexcept = default;
Worker& Worker::operator=(Worker&&) noexcept = default;
Worker::~Worker() = default;

DeviceList Worker::devices(Backend backend) {
    return ask(*child_, request(WorkerCall::devices, backend));
}

bool Worker::is_busy(const DeviceInfo& device) {
    return ask(*child_, request(WorkerCall::is_busy, device.hardware_id));
}

void Worker::check_host() { ask(*child_, request(WorkerCall::check_host)); }

std::string Worker::compiler_version(const Target& target) {
    return ask(*child_, request(WorkerCall::compiler_version, target));
}

Compiled Worker::compile(const CompileRequest& what) {
    Message message = request(WorkerCall::compile);
    message.head["input"] = pack(what, message);
    Message reply = child_->call(message, patience_s);
    return unpack_compiled(reply.head.at("output"), reply);
}

std::string Worker::answer_occupancy_request(std::string body) {
    return read_upload_in(*child_, WorkerCall::answer_occupancy_request, std::move(body));
}

std::string Worker::list_uploaded_kernels(std::string body) {
    return read_upload_in(*child_, WorkerCall::list_uploaded_kernels, std::move(body));
}

Platform::TimerChoice Worker::choose_device(const DeviceInfo& device, std::optional<Timer> timer) {
    const Json choice =
        ask(*child_, request(WorkerCall::choose_device,
                             {{"device", device}, {"timer", timer ? Json(*timer) : Json()}}));
    return {choice.at("timer").get<Timer>(), choice.at("note")};
}

void Worker::open_device() { ask(*child_, request(WorkerCall::open_device)); }

Inspection Worker::inspect(const Variant& variant, const Launch& launch) {
    Message message = request(WorkerCall::inspect);
    message.head["input"] = {{"variant", pack(variant, message)}, {"launch", launch}};
    return ask(*child_, message);
}

void Worker::open_trial_runner(const SpecFiles& spec, const Variant& checker) {
    Message message = request(WorkerCall::open_trial_runner);
    message.head["input"] = {{"spec", pack(spec, message)}, {"checker", pack(checker, message)}};
    ask(*child_, message);
}

void Worker::prepare(const Problem& problem) {
    ask(*child_, request(WorkerCall::prepare, problem));
}

Selection Worker::select(const Config& config, const Compiled& compiled) {
    Message message = request(WorkerCall::select);
    message.head["input"] = {{"config", config}, {"compiled", pack(compiled, message)}};
    return ask(*child_, message);
}

Verification Worker::verify(bool adopt, double timeout_s) {
    return ask(*child_, request(WorkerCall::verify, adopt), timeout_s);
}

Samples Worker::sample(int count, double timeout_s) {
    return ask(*child_, request(WorkerCall::sample, count), timeout_s);
}

std::map<std::string, double> Worker::count() { return ask(*child_, request(WorkerCall::count)); }

double Worker::energy_uj() { return ask(*child_, request(WorkerCall::energy_uj)); }

double Worker::power_w() { return ask(*child_, request(WorkerCall::power_w)); }

void Worker::save_arrays(const std::vector<std::size_t>& indices,
                         const std::filesystem::path& folder) {
    ask(*child_,
        request(WorkerCall::save_arrays, {{"indices", indices}, {"folder", folder.string()}}));
}

std::string Worker::find_toolkit_library(const std::string& name) {
    return ask(*child_, request(WorkerCall::find_toolkit_library, name));
}

}  // namespace warpfit
