#pragma once

#include "backend/compiler.hpp"
#include "measure/trial_steps.hpp"
#include "spec/spec.hpp"
#include "worker/channel.hpp"
#include "worker/worker.hpp"

/// How values cross a worker's channel. Both ends are the same program, so nothing has a version.
namespace warpfit {

/// What a request asks for. Each is the member of Worker that has the same name.
enum class WorkerCall {
    devices,
    find_toolkit_library,
    is_busy,
    check_host,
    compiler_version,
    compile,
    answer_occupancy_request,
    list_uploaded_kernels,
    choose_device,
    open_device,
    inspect,
    open_trial_runner,
    prepare,
    select,
    verify,
    sample,
    count,
    energy_uj,
    power_w,
    save_arrays,
};

/// Which exception a worker's reply stands for.
enum class WorkerError { failure, bad_input, machine_fault };

/// Each pack() attaches the value's bytes to the message and returns the JSON that names them.
Json pack(const Variant& variant, Message& message);
Json pack(const Compiled& compiled, Message& message);
Json pack(const CompileRequest& request, Message& message);
Json pack(const SpecFiles& spec, Message& message);
Variant unpack_variant(const Json& json, Message& message);
Compiled unpack_compiled(const Json& json, Message& message);
CompileRequest unpack_request(const Json& json, Message& message);
SpecFiles unpack_spec(const Json& json, Message& message);

#define WARPFIT_DECLARE_JSON(Type)               \
    void to_json(Json& json, const Type& value); \
    void from_json(const Json& json, Type& value);  // NOLINT(bugprone-macro-parentheses)

WARPFIT_DECLARE_JSON(LinkedFile)
WARPFIT_DECLARE_JSON(Target)
WARPFIT_DECLARE_JSON(DeviceList)
WARPFIT_DECLARE_JSON(Inspection)
WARPFIT_DECLARE_JSON(Problem)
WARPFIT_DECLARE_JSON(Selection)
WARPFIT_DECLARE_JSON(Verification)
WARPFIT_DECLARE_JSON(Samples)

}  // namespace warpfit
