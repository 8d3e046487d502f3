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
    "description": "The options of `warpfit occupancy`; give `registers` or `file`", "properties": {
    "arch": {"type": ["string", "array"]}, "gpu": {"type": ["string", "array"]},
    "sm_count": {"type": "integer"}, "block": {"type": ["integer", "string", "array"]},
    "grid": {"type": ["integer", "string", "array"]},
    "cluster": {"type": ["integer", "string", "array"]}, "dynamic_shared": {"type": "integer"},
    "max_dynamic_shared": {"type": "integer"}, "carveout": {"type": "integer"},
    "registers": {"type": "integer"}, "static_shared": {"type": "integer"},
    "barriers": {"type": "integer"}, "max_threads": {"type": "integer"},
    "sgprs": {"type": "integer"}, "agprs": {"type": "integer"}, "wave_size": {"enum": [32, 64]},
    "cu_mode": {"type": "boolean"}, "curves": {"type": "boolean"}, "fuse": {"type": "boolean"},
    "file": {"description": "Machine code, a file that embeds it, or a ptxas log", "oneOf": [
        {"type": "string"},
        {"type": "object", "required": ["base64"], "properties": {"base64": {"type": "string"}}}]},
    "origin": {"type": "string", "description": "What messages call the file"},
    "kernel": {"type": ["string", "array"], "description": "Keeps names that contain one of these"},
    "limit": {"type": "integer", "default": 1000, "description": "Lists only the worst kernels"}}})";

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

Response calculate(const Request& request, std::timed_mutex& reading) {
    if (request.body.size() <= max_bytes_without_file) {
        if (const Field question = Field::parse_request(request.body);
            question.find("file") == nullptr) {
            return {.body = answer_occupancy_request(question)};
        }
    }
    // One worker at a time, since a library takes all cores and hundreds of megabytes to read.
    const std::unique_lock turn(reading, std::chrono::seconds(20));
    if (!turn) {
        throw Refusal(503, "the daemon is reading another file; try again");
    }
    try {
        return {.body = Worker({}, {}, /*background=*/true).answer_occupancy_request(request.body)};
    } catch (const WorkerLost& lost) {
        throw Failure(std::string("file: it could not be read: ") + lost.what());
    }
}

}  // namespace

void add_calculator_routes(Routes& routes) {
    routes.push_back(
        {.method = "GET",
         .path = "/v1/architectures",
         .permission = Permission::anyone,
         .summary = "The architectures and GPUs that the occupancy calculator knows",
         .response_schema = R"({"type": "object", "required": ["architectures", "gpus"]})",
         .handle = [](const Request&) { return json_response(calculator::catalogue_json()); }});
    routes.push_back(
        {.method = "POST",
         .path = "/v1/occupancy",
         .permission = Permission::read,
         .summary = "The occupancy of a kernel given as numbers, or of a file's",
         .request_schema = question_schema,
         .max_body_bytes = max_request_bytes,
         .copies_of_body = 2,
         .response_schema = answer_schema,
         .handle = [reading = std::make_shared<std::timed_mutex>()](const Request& request) {
             return calculate(request, *reading);
         }});
}

}  // namespace warpfit::http
