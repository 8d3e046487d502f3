#include "api/documents.hpp"
#include "api/upload.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "http/routes/routes.hpp"

namespace warpfit::http {
namespace {

Store open_uploaded(const std::filesystem::path& file) {
    try {
        return Store(file);
    } catch (const Failure& failure) {
        throw InputError(std::string("store: ") + failure.what());
    }
}

Response merge_upload(const Services& services, const Request& request) {
    const TemporaryFolder folder;
    write_file(folder.path() / "uploaded.db",
               read_file_json(request.fields({"store"}).at("store")));
    Store uploaded = open_uploaded(folder.path() / "uploaded.db");
    return json_response(merge_store(*services.stores.lease(), uploaded, true, Trust::uploaded));
}

}  // namespace

void add_merge_routes(Routes& routes, const Services& services) {
    routes.push_back(
        {.method = "POST",
         .path = "/v1/merges",
         .summary = "Add another store's kernels and results; doing so twice changes nothing",
         .request_schema = R"({"type": "object", "required": ["store"], "properties": {
                          "store": {"type": "object", "required": ["base64"],
                          "description": "A file as `warpfit backup` writes it"}}})",
         .max_body_bytes = max_upload_bytes,
         .response_schema = R"({"type": "object", "required": ["trials", "verdicts"]})",
         .handle = services.bind(merge_upload)});
}

}  // namespace warpfit::http
