#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>

#include "api/occupancy_request.hpp"
#include "calculator/calculator_json.hpp"
#include "http/routes/routes.hpp"
#include "worker/worker.hpp"

namespace warpfit::http {
namespace {

constexpr std::size_t max_request_bytes = std::size_t{128} << 20;
/// A larger request is not even parsed by the daemon.
constexpr std::size_t max_bytes_without_file = 64 << 10;

constexpr const char* question_schema = R"({"type": "object", "additionalProperties": false,
    "description": "The options of `warpfit occupancy`; give `registers`, `file` or `file_id`",
    "properties": {
    "arch": {"type": ["string", "array"]}, "gpu": {"type": ["string", "array"]},
    "sm_count": {"type": "integer"}, "block": {"type": ["integer", "string", "array"]},
    "grid": {"type": ["integer", "string", "array"]},
    "cluster": {"type": ["integer", "string", "array"]}, "carveout": {"type": "integer"},
    "dynamic_shared": {"type": ["integer", "string"]},
    "max_dynamic_shared": {"type": ["integer", "string"]}, "registers": {"type": "integer"},
    "static_shared": {"type": ["integer", "string"]}, "spill_bytes": {"type": ["integer", "string"]},
    "required_block": {"type": ["integer", "string", "array"]},
    "required_cluster": {"type": ["integer", "string", "array"]},
    "barriers": {"type": "integer"}, "max_threads": {"type": "integer"},
    "sgprs": {"type": "integer"}, "agprs": {"type": "integer"}, "wave_size": {"enum": [32, 64]},
    "spills_unknown": {"type": "boolean", "description": "The numbers come from a log without spills"},
    "cu_mode": {"type": "boolean"}, "curves": {"type": "boolean"}, "fuse": {"type": "boolean"},
    "file": {"description": "Machine code, a file that embeds it, or a ptxas log", "oneOf": [
        {"type": "string"},
        {"type": "object", "required": ["base64"], "properties": {"base64": {"type": "string"}}}]},
    "origin": {"type": "string", "description": "What messages call the file"},
    "file_id": {"type": "string", "description": "From POST /v1/occupancy/files"},
    "offset": {"type": "integer", "default": 0, "description": "Skips this many kernels"},
    "kernel": {"type": ["string", "array"], "description": "Keeps names that contain one of these"},
    "exclude": {"type": ["string", "array"], "description": "Leaves out names likewise"},
    "limit": {"type": "integer", "default": 1000, "description": "Lists only the worst kernels"}}})";

constexpr const char* file_schema = R"({"type": "object", "additionalProperties": false,
    "required": ["file"], "description": "As in POST /v1/occupancy", "properties": {
    "file": {"type": ["string", "object"]}, "origin": {"type": "string"}}})";

constexpr const char* answer_schema = R"({"oneOf": [
    {"type": "object", "required": ["blocks_per_sm", "occupancy", "limiters"], "properties": {
        "blocks_per_sm": {"type": "integer"}, "occupancy": {"type": "number"},
        "limiters": {"type": "array", "items": {"type": "string"}}, "reason": {"type": "string"},
        "advice": {"type": "array", "items": {"type": "object", "required": ["kind", "text"]}}}},
    {"type": "object", "required": ["kernels", "total_kernels", "warnings"], "properties": {
        "kernels": {"type": "array", "items": {"type": "object",
            "required": ["arch", "registers", "static_shared", "blocks_per_sm", "occupancy"]}},
        "total_kernels": {"type": "integer"},
        "warnings": {"type": "array", "items": {"type": "string"}}}}]})";

struct CalculatorState {
    std::timed_mutex reading;
    KeptFiles files;
};

/// One worker at a time, since a library takes all cores and hundreds of megabytes to read.
template <class Read>
auto read_in_worker(CalculatorState& state, Read read) {
    const std::unique_lock turn(state.reading, std::chrono::seconds(20));
    if (!turn) {
        throw Refusal(503, "the daemon is reading another file; try again");
    }
    try {
        Worker worker({}, {}, /*background=*/true);
        return read(worker);
    } catch (const WorkerLost& lost) {
        throw Failure(std::string("file: it could not be read: ") + lost.what());
    }
}

Response calculate(const Request& request, CalculatorState& state) {
    if (request.body.size() <= max_bytes_without_file) {
        if (const Field question = Field::parse_request(request.body);
            question.find("file") == nullptr) {
            const auto id = question.string_at("file_id");
            const auto kept = id ? state.files.find(*id) : nullptr;
            return {.body = answer_occupancy_request(question, kept.get())};
        }
    }
    return {.body = read_in_worker(state, [&](Worker& worker) {
                return worker.answer_occupancy_request(request.body);
            })};
}

Response keep_file(const Request& request, CalculatorState& state) {
    const auto file = read_in_worker(state, [&](Worker& worker) {
        return state.files.keep(worker.list_uploaded_kernels(request.body));
    });
    const auto has_target = [](const CompiledKernel& kernel) { return !kernel.target.empty(); };
    return json_response(
        {{"file_id", file->id},
         {"names_targets", std::ranges::all_of(file->binary.kernels, has_target)}});
}

Response list_architectures(const Request& request) {
    Json json = calculator::catalogue_json();
    if (const auto name = request.parameter("target")) {
        json["target"] = calculator::target_json(calculator::parse_target(*name));
    }
    return json_response(json);
}

}  // namespace

void add_calculator_routes(Routes& routes) {
    const auto state = std::make_shared<CalculatorState>();
    routes.push_back(
        {.method = "GET",
         .path = "/v1/architectures",
         .permission = Permission::anyone,
         .summary = "The architectures and GPUs that the occupancy calculator knows",
         .query = {{"target", "An architecture or GPU in any spelling, to look up as `target`"}},
         .response_schema = R"({"type": "object", "required": ["architectures", "gpus"]})",
         .handle = list_architectures});
    routes.push_back(
        {.method = "POST",
         .path = "/v1/occupancy",
         .permission = Permission::read,
         .summary = "The occupancy of a kernel given as numbers, or of a file's",
         .request_schema = question_schema,
         .max_body_bytes = max_request_bytes,
         .copies_of_body = 2,
         .response_schema = answer_schema,
         .handle = [state](const Request& request) { return calculate(request, *state); }});
    routes.push_back(
        {.method = "POST",
         .path = "/v1/occupancy/files",
         .permission = Permission::read,
         .summary = "Reads a file, and keeps its kernels in memory for later questions",
         .request_schema = file_schema,
         .max_body_bytes = max_request_bytes,
         .copies_of_body = 2,
         .response_schema = R"({"type": "object", "required": ["file_id", "names_targets"]})",
         .handle = [state](const Request& request) { return keep_file(request, *state); }});
}

}  // namespace warpfit::http
