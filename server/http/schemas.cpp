#include "http/openapi.hpp"

namespace warpfit::http {

const char* shared_schemas() {
    return R"json({
"Problem": {"type": "object", "required": ["type", "title", "status", "detail"], "properties": {
    "type": {"type": "string"}, "title": {"type": "string"}, "status": {"type": "integer"},
    "detail": {"type": "string"}}},
"Size": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}},
"GivenSize": {"oneOf": [{"$ref": "Size"}, {"type": "string", "examples": ["nx=1024,ny=768"]}]},
"Config": {"type": "object", "additionalProperties": {"type": ["number", "string"]}},
"Dim3": {"type": "array", "items": {"type": "integer"}, "minItems": 3, "maxItems": 3},
"Device": {"type": "object", "required": ["id", "key", "name", "backend"], "properties": {
    "id": {"type": "string"}, "name": {"type": "string"},
    "key": {"type": "string", "description": "Names the class under which results are stored"},
    "backend": {"enum": ["cuda", "hip", "opencl"]}, "architecture": {"type": "string"},
    "sm_count": {"type": "integer"}, "limits": {"type": "object"},
    "driver_version": {"type": "string"}, "compiler_version": {"type": "string"}}},
"Trial": {"type": "object", "required": ["config", "status", "time_us", "reason"], "properties": {
    "config": {"$ref": "Config"},
    "status": {"enum": ["ok", "pruned", "compile_failed", "unlaunchable", "wrong_output",
                        "crashed", "timed_out"]},
    "time_us": {"type": ["number", "null"]}, "low_us": {"type": ["number", "null"]},
    "high_us": {"type": ["number", "null"]}, "reason": {"type": "string"},
    "finalist": {"type": "boolean"}, "tied": {"type": "boolean"}, "contended": {"type": "boolean"},
    "launch": {"type": "object", "properties": {
        "grid": {"$ref": "Dim3"}, "block": {"$ref": "Dim3"}, "shared_bytes": {"type": "integer"}}}}},
"TrialOrNull": {"oneOf": [{"$ref": "Trial"}, {"type": "null"}]},
"Label": {"type": "object", "description": "Who asked for a change, as the request claimed",
    "properties": {"user": {"type": "string"}, "host": {"type": "string"},
    "commit": {"type": "string"}, "note": {"type": "string"}}},
"Kernel": {"type": "object", "required": ["name", "hash", "has_spec"], "properties": {
    "name": {"type": "string"}, "hash": {"type": "string"},
    "has_spec": {"type": "boolean", "description": "False if it has only imported results"},
    "registered_at": {"type": "integer", "description": "Unix seconds"},
    "draft": {"type": "boolean", "description": "It has only drafts, so none is served"},
    "draft_count": {"type": "integer"},
    "version_count": {"type": "integer"}, "trial_count": {"type": "integer"}}},
"KernelUpload": {"type": "object", "required": ["spec"], "additionalProperties": false,
    "properties": {
    "spec": {"type": ["object", "string"], "description": "kernel.json, or its text"},
    "origin": {"type": "string", "description": "What messages call the spec"},
    "files": {"type": "object", "description": "By path relative to the spec",
        "additionalProperties": {"oneOf": [
            {"type": "string"},
            {"type": "object", "required": ["base64"], "properties": {"base64": {"type": "string"}}}
        ]}}}},
"Loop": {"type": "object", "required": ["device", "name", "kernel", "size", "block", "settled"],
    "properties": {
    "device": {"type": "string"}, "name": {"type": "string"},
    "kernel": {"type": "string", "description": "Its kind, rank and resources"},
    "size": {"type": "string", "description": "The largest extents of its size class"},
    "block": {"$ref": "Dim3"}, "indices_per_thread": {"type": "integer"},
    "max_blocks_per_sm": {"type": "integer", "description": "Caps the grid; 0 is no cap"},
    "trials": {"type": "integer"}, "settled": {"type": "boolean"},
    "gain": {"type": "number", "description": "Over the occupancy API's shape"},
    "id": {"type": "integer"}, "reported_at": {"type": "integer", "description": "Unix seconds"}}},
"Profile": {"type": "object", "required": ["id", "command", "recorded_at"], "properties": {
    "id": {"type": "integer"}, "command": {"type": "string"},
    "recorded_at": {"type": "integer", "description": "Unix seconds"},
    "gpu_time_us": {"type": "number"}, "launches": {"type": "integer"},
    "kernels": {"type": "array", "description": "Most worth tuning first; not in a list of profiles"}}},

"Sweep": {"type": "object", "required": ["id", "kernel", "state", "request"], "properties": {
    "id": {"type": "integer"}, "kernel": {"type": "string"}, "device_key": {"type": "string"},
    "state": {"enum": ["queued", "running", "cancelling", "done", "failed", "cancelled"]},
    "origin": {"enum": ["user", "recheck", "auto_tune"]}, "priority": {"type": "integer"},
    "hash": {"type": ["string", "null"]}, "draft": {"type": "boolean"}, "by": {"$ref": "Label"},
    "request": {"type": "object"}, "error": {"type": "string"},
    "bad_input": {"type": "boolean", "description": "It failed because the spec is wrong"},
    "queued_at": {"type": "integer"}, "started_at": {"type": ["integer", "null"]},
    "finished_at": {"type": ["integer", "null"]},
    "progress": {"type": ["object", "null"], "properties": {
        "phase": {"type": "string"}, "size": {"$ref": "Size"}, "tried": {"type": "integer"},
        "planned": {"type": "integer"}, "seconds_left": {"type": ["number", "null"]},
        "best": {"$ref": "TrialOrNull"}}}}},
"SweepResult": {"type": "object", "required": ["kernel", "device", "results"], "properties": {
    "kernel": {"type": "string"}, "device": {"$ref": "Device"}, "stopped": {"type": "boolean"},
    "notes": {"type": "array", "items": {"type": "string"}}, "error": {"type": "string"},
    "results": {"type": "array", "items": {
        "type": "object", "required": ["size", "best", "default", "trials"], "properties": {
        "size": {"$ref": "Size"}, "best": {"$ref": "TrialOrNull"},
        "default": {"$ref": "TrialOrNull"}, "occupancy_pick": {"$ref": "TrialOrNull"},
        "last_version": {"type": ["object", "null"], "description": "Its winner, compared"},
        "timer": {"type": "string"}, "cache": {"enum": ["warm", "cold"]},
        "trials": {"type": "array", "items": {"$ref": "Trial"}}}}}}}
})json";
}

}  // namespace warpfit::http
