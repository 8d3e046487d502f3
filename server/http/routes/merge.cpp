#include <fmt/format.h>

#include "api/documents.hpp"
#include "api/upload.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "http/routes/labels.hpp"
#include "http/routes/routes.hpp"

namespace warpfit::http {
namespace {

Store open_uploaded(const std::filesystem::path& file) {
    try {
        return Store::open_as_found(file);
    } catch (const Failure& failure) {
        throw InputError(std::string("store: ") + failure.what());
    }
}

Response merge_file(const Services& services, const Request& request,
                    const std::filesystem::path& file) {
    const MergeOptions options{
        .current = parse_merged_current(request.parameter("current").value_or("newer")),
        .trust = Trust::uploaded,
        .label = label_of(request)};
    Store uploaded = open_uploaded(file);
    const Merged merged = merge_store(*services.stores.lease(), uploaded, options);
    log_change(
        fmt::format("a merge added {} trials and {} winners", merged.trials, merged.verdicts),
        options.label);
    for (const std::string& version : merged.promoted) {
        log_change("a merge made " + version + " current", options.label);
    }
    return json_response(merged);
}

Response merge_upload(const Services& services, const Request& request) {
    if (!request.body_file.empty()) {
        return merge_file(services, request, request.body_file);
    }
    const TemporaryFolder folder;
    write_file(folder.path() / "upload", read_file_json(request.fields({"store"}).at("store")));
    return merge_file(services, request, folder.path() / "upload");
}

}  // namespace

void add_merge_routes(Routes& routes, const Services& services) {
    routes.push_back(
        {.method = "POST",
         .path = "/v1/merges",
         .summary = "Add another store's kernels and results; doing so twice changes nothing",
         .query = {{"current",
                    "Whose version of a kernel is current afterwards: `ours`, `theirs`, or by "
                    "default `newer`, which is theirs unless it has been current here before"}},
         .request_schema = R"({"type": "object", "required": ["store"], "properties": {
                          "store": {"type": "object", "required": ["base64"],
                          "description": "A file as `warpfit backup` writes it"}}})",
         .file_type = store_media_type,
         .max_body_bytes = max_upload_bytes,
         .response_schema = R"({"type": "object", "required": ["trials", "verdicts"]})",
         .handle = services.bind(merge_upload)});
}

}  // namespace warpfit::http
