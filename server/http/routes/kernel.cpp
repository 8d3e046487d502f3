#include "api/documents.hpp"
#include "api/upload.hpp"
#include "check/spec_check.hpp"
#include "http/routes/labels.hpp"
#include "http/routes/paging.hpp"
#include "http/routes/routes.hpp"
#include "plans/withdrawal.hpp"
#include "store/misses.hpp"
#include "store/versions.hpp"

namespace warpfit::http {
namespace {

constexpr std::size_t max_misses_in_a_report = 1024;

Response list_kernels(const Services& services, const Request& request) {
    const std::int64_t limit = page_limit(request);
    const auto kernels =
        services.stores.lease()->kernels(request.parameter("after").value_or(""), limit + 1);
    return page_response("kernels", kernels, limit, "name");
}

Response show_kernel(const Services& services, const Request& request) {
    return json_response(services.stores.lease()->kernel_entry(request.parts.at("name")));
}

Response register_spec(Store& store, const Spec& spec, const Label& label) {
    store.put_kernel(spec, std::nullopt, label);
    log_change(fmt::format("{}@{:.8} is registered", spec.name, spec.hash), label);
    return json_response(store.kernel_entry(spec.name));
}

Response register_kernel(const Services& services, const Request& request) {
    const Label label = label_of(request);
    const Spec spec = read_upload(Field::parse_request(request.body));
    if (spec.name != request.parts.at("name")) {
        throw InputError(fmt::format("{}: name: it is \"{}\", but the URL names \"{:.200}\"",
                                     spec.files.origin, spec.name, request.parts.at("name")));
    }
    check_spec(spec, services.queue.devices());
    return register_spec(*services.stores.lease(), spec, label);
}

Response promote_version(const Services& services, const Request& request) {
    const std::string hash = request.fields({"hash"}).at("hash").string();
    const StorePool::Lease store = services.stores.lease();
    return register_spec(*store, spec_of_version(*store, request.parts.at("name"), hash),
                         label_of(request));
}

Response remove_kernel(const Services& services, const Request& request) {
    const std::string& name = request.parts.at("name");
    const std::string versions = request.parameter("versions").value_or("all");
    if (versions != "all" && versions != "old") {
        throw InputError("versions: must be all or old");
    }
    const DeleteOptions options{.only_old_versions = versions == "old",
                                .force = request.flag("force"),
                                .dry_run = request.flag("dry_run"),
                                .version = request.parameter("hash").value_or(""),
                                .label = label_of(request)};
    const bool with_lists = request.flag("list") || options.dry_run;
    try {
        const Deleted deleted = delete_and_withdraw(*services.stores.lease(), name, options);
        for (const VersionContents& version : deleted.removed) {
            if (!options.dry_run) {
                log_change(fmt::format("{}@{:.8} is deleted", name, version.hash), options.label);
            }
        }
        return json_response(deletion_json(deleted, with_lists));
    } catch (const KernelInUse& in_use) {
        throw Refusal(409, in_use.what());
    }
}

Response report_misses(const Services& services, const Request& request) {
    const Field fields = request.fields({"device", "sizes"});
    const std::string key = parse_device_key(fields.at("device").string()).key();
    const StorePool::Lease store = services.stores.lease();
    const Spec spec = store->kernel(request.parts.at("name"));
    std::vector<Miss> misses;
    for (const Field& miss : fields.items_at("sizes", max_misses_in_a_report)) {
        miss.allow_only({"size", "count"});
        misses.push_back({spec.name, key, complete_size(read_size(miss.at("size")), spec.sizes),
                          miss.integer_at("count", 1, std::int64_t{1} << 60).value_or(1)});
    }
    add_misses(*store, misses);
    return json_response({{"sizes", misses.size()}});
}

}  // namespace

void add_kernel_routes(Routes& routes, const Services& services) {
    routes.push_back({.method = "GET",
                      .path = "/v1/kernels",
                      .permission = Permission::read,
                      .summary = "The registered kernels, by name",
                      .query = {{"after", "The last page's `next`"}, limit_parameter()},
                      .response_schema = page_schema("kernels", "Kernel"),
                      .handle = services.bind(list_kernels)});
    routes.push_back({.method = "GET",
                      .path = "/v1/kernels/{name}",
                      .permission = Permission::read,
                      .summary = "One kernel; no route gives its source",
                      .response_schema = R"({"$ref": "Kernel"})",
                      .handle = services.bind(show_kernel)});
    routes.push_back({.method = "PUT",
                      .path = "/v1/kernels/{name}",
                      .summary = "Register a spec with its files, once its default config compiles",
                      .request_schema = R"({"$ref": "KernelUpload"})",
                      .max_body_bytes = max_upload_bytes,
                      .response_schema = R"({"$ref": "Kernel"})",
                      .handle = services.bind(register_kernel)});
    routes.push_back(
        {.method = "PUT",
         .path = "/v1/kernels/{name}/current",
         .summary = "Serve a stored version: promote a draft, or go back to an earlier one",
         .request_schema = R"({"type": "object", "required": ["hash"], "properties": {
                          "hash": {"type": "string", "description": "The start of its hash"}}})",
         .response_schema = R"({"$ref": "Kernel"})",
         .handle = services.bind(promote_version)});
    routes.push_back(
        {.method = "DELETE",
         .path = "/v1/kernels/{name}",
         .summary = "Delete a kernel with its results",
         .query =
             {{"versions",
               "`all` (the default), or `old` to keep the current one, drafts, and those that are "
               "pinned or hold imported results"},
              {"hash", "Only the version whose hash starts with this"},
              {"force", "With `old`, keep only the current version", "boolean"},
              {"dry_run", "Only say what would be deleted", "boolean"},
              {"list", "Add the lists of versions `removed` and `kept`", "boolean"}},
         .response_schema = R"({"type": "object", "required": ["versions", "trials"]})",
         .handle = services.bind(remove_kernel)});
    routes.push_back(
        {.method = "POST",
         .path = "/v1/kernels/{name}/misses",
         .permission = Permission::read,
         .summary = "Report sizes for which an application had no exact plan",
         .request_schema = R"({"type": "object", "required": ["device"], "properties": {
                          "device": {"type": "string"}, "sizes": {"type": "array", "items": {
                          "type": "object", "required": ["size"], "properties": {
                          "size": {"$ref": "GivenSize"}, "count": {"type": "integer"}}}}}})",
         .handle = services.bind(report_misses)});
}

}  // namespace warpfit::http
