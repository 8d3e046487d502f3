#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "protocol/core_json.hpp"
#include "protocol/field.hpp"

namespace warpfit::http {

constexpr std::size_t max_file_body_bytes = std::size_t{16} << 30;

struct Request {
    std::string method;
    std::string path;                               ///< Decoded, without the query.
    std::map<std::string, std::string> parts;       ///< What each `{name}` of the route matched.
    std::multimap<std::string, std::string> query;  ///< Decoded.
    std::map<std::string, std::string> headers;     ///< Names are in lower case.
    std::string body;
    std::filesystem::path body_file;  ///< In place of `body`, for a route's `file_type`.

    /// Empty if it is absent.
    std::string header(const std::string& name) const;
    /// Of the query. These throw InputError if it is given twice, or is not in the range.
    std::optional<std::string> parameter(const std::string& name) const;
    std::optional<std::int64_t> integer(const std::string& name, std::int64_t low,
                                        std::int64_t high) const;
    /// Of the query: `true` or `false`, and false if it is absent. Throws InputError.
    bool flag(const std::string& name) const;
    /// A `{name}` that stands for a number. Throws NotFound.
    std::int64_t id(const std::string& name) const;
    /// The body, an object with no other members than these. Throws InputError.
    Field fields(const std::vector<std::string>& known) const;
    /// Whether If-None-Match names this tag, so that a handler need not make the body.
    bool has_etag(const std::string& etag) const;
};

struct Response {
    int status = 200;
    std::string content_type = "application/json";
    std::string body;
    /// Without quotes. If the request has it, the reply becomes a 304 without a body.
    std::string etag;
    /// These replace the daemon's own, such as Content-Security-Policy and Cache-Control.
    std::map<std::string, std::string> headers;
};

Response json_response(const Json& json, int status = 200);
/// An RFC 9457 problem document.
Response problem_response(int status, std::string_view detail);

/// A refusal with a status of its own. Otherwise a handler's InputError is a 400, NotFound a 404,
/// StoreFull a 507 and any other exception a 500.
class Refusal : public InputError {
public:
    Refusal(int status, const std::string& detail) : InputError(detail), status_(status) {}
    int status() const { return status_; }

private:
    int status_;
};

enum class Permission {
    anyone,  ///< Shows nothing of the store.
    read,    ///< Needs either token, unless the daemon is on loopback alone.
    write    ///< Needs the full token.
};

struct QueryParameter {
    std::string name;
    std::string description;
    std::string type = "string";  ///< Or `integer`, `number` or `boolean`.
    bool required = false;
};

/// One operation, with all that /v1/openapi.json says about it. A schema is the text of a JSON
/// Schema, in which `{"$ref": "Trial"}` names one of those in schemas.cpp.
struct Route {
    std::string method;
    std::string path;  ///< `/v1/kernels/{name}`; a `{name}` matches one whole segment.
    Permission permission = Permission::write;
    std::string summary;
    /// Under /v1, a parameter that is not listed is refused, as is a missing one that is required.
    std::vector<QueryParameter> query;
    std::string request_schema;  ///< Empty if it takes no body.
    /// A media type that it takes besides JSON. Such a body goes to a file, not into memory.
    std::string file_type;
    std::size_t max_body_bytes = std::size_t{1} << 20;
    /// How many times the body's size the handler needs in memory. Parsing a string takes four.
    std::size_t copies_of_body = 5;
    int status = 200;  ///< Of success.
    std::string response_schema = R"({"type": "object"})";
    std::string response_type = "application/json";
    /// Runs on many threads at once.
    std::function<Response(const Request&)> handle;
};

using Routes = std::vector<Route>;

}  // namespace warpfit::http
