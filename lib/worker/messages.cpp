#include "worker/messages.hpp"

namespace warpfit {
namespace {

using Files = std::map<std::string, std::string>;

Json pack_files(const Files& files, Message& message) {
    Json list = Json::array();
    for (const auto& [name, content] : files) {
        list.push_back({message.attach(name), message.attach(content)});
    }
    return list;
}

Files unpack_files(const Json& list, Message& message) {
    Files files;
    for (const Json& file : list) {
        files[message.take(file.at(0))] = message.take(file.at(1));
    }
    return files;
}

template <class... Members>
Json row(const Members&... members) {
    return Json::array({Json(members)...});
}

template <class... Members>
void read_row(const Json& json, Members&... members) {
    std::size_t place = 0;
    (json.at(place++).get_to(members), ...);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPFIT_ROW(Type, ...)                                            \
    void to_json(Json& json, const Type& it) { json = row(__VA_ARGS__); } \
    void from_json(const Json& json, Type& it) { read_row(json, __VA_ARGS__); }
// NOLINTEND(bugprone-macro-parentheses)

WARPFIT_ROW(LinkedFile, it.path, it.hash)
WARPFIT_ROW(Target, it.backend, it.architecture, it.device_id, it.compiler)
WARPFIT_ROW(DeviceList, it.devices, it.problem)
WARPFIT_ROW(Inspection, it.resources, it.blocks_per_sm, it.suggested_block)
WARPFIT_ROW(Problem, it.size, it.cache)
WARPFIT_ROW(Selection, it.trial, it.signature_fits, it.suggested_block, it.has_reference,
            it.refused_by_driver)
WARPFIT_ROW(Verification, it.status, it.reason, it.time_us, it.unchanged)
WARPFIT_ROW(Samples, it.times_us, it.contended)

Json pack(const Variant& it, Message& message) {
    return row(it.symbol, it.globals, it.resources, it.hash, message.attach(it.binary));
}

Variant unpack_variant(const Json& json, Message& message) {
    Variant it{.binary = message.take(json.back())};
    read_row(json, it.symbol, it.globals, it.resources, it.hash);
    return it;
}

Json pack(const Compiled& it, Message& message) {
    return row(it.log, it.variant ? pack(*it.variant, message) : Json(),
               or_null(it.parameter_types), or_null(it.parameter_sizes));
}

Compiled unpack_compiled(const Json& json, Message& message) {
    Compiled it{.log = json.at(0)};
    if (!json.at(1).is_null()) {
        it.variant = unpack_variant(json.at(1), message);
    }
    if (!json.at(2).is_null()) {
        json.at(2).get_to(it.parameter_types.emplace());
    }
    if (!json.at(3).is_null()) {
        json.at(3).get_to(it.parameter_sizes.emplace());
    }
    return it;
}

Json pack(const CompileRequest& it, Message& message) {
    return row(it.target, it.file, it.options, it.entry, it.defines, it.globals, it.max_registers,
               it.prebuilt, it.device_launch, it.more_entries, it.linked_files, it.system_folders,
               pack_files(it.files, message));
}

CompileRequest unpack_request(const Json& json, Message& message) {
    CompileRequest it{.files = unpack_files(json.back(), message)};
    read_row(json, it.target, it.file, it.options, it.entry, it.defines, it.globals,
             it.max_registers, it.prebuilt, it.device_launch, it.more_entries, it.linked_files,
             it.system_folders);
    return it;
}

Json pack(const SpecFiles& it, Message& message) {
    return row(it.origin, it.text, it.linked, pack_files(it.files, message));
}

SpecFiles unpack_spec(const Json& json, Message& message) {
    SpecFiles it{.files = unpack_files(json.back(), message)};
    read_row(json, it.origin, it.text, it.linked);
    return it;
}

}  // namespace warpfit
