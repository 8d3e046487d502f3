#include "http/router.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>

#include "base/process.hpp"
#include "base/text.hpp"
#include "store/store.hpp"

namespace warpfit::http {
namespace {

using Parts = std::map<std::string, std::string>;

std::optional<Parts> match(std::string_view pattern, const std::vector<std::string_view>& given) {
    const auto wanted = split(pattern, '/');
    if (wanted.size() != given.size()) {
        return std::nullopt;
    }
    Parts parts;
    for (std::size_t at = 0; at < wanted.size(); ++at) {
        if (wanted[at].starts_with('{') && !given[at].empty()) {
            parts.emplace(wanted[at].substr(1, wanted[at].size() - 2), given[at]);
        } else if (wanted[at] != given[at]) {
            return std::nullopt;
        }
    }
    return parts;
}

void check_query(const Route& route, const Request& request) {
    std::vector<std::string> known;
    known.reserve(route.query.size());
    for (const QueryParameter& parameter : route.query) {
        known.push_back(parameter.name);
    }
    for (const auto& [name, value] : request.query) {
        if (std::ranges::find(known, name) == known.end()) {
            const std::string shown = name.substr(0, 100);
            throw InputError(fmt::format("query: unknown parameter \"{}\"{}", shown,
                                         did_you_mean(shown, known)));
        }
    }
    for (const QueryParameter& parameter : route.query) {
        if (parameter.required && !request.query.contains(parameter.name)) {
            throw InputError(
                fmt::format("query: {} is required: {}", parameter.name, parameter.description));
        }
    }
}

Response problem_for_current_exception() {
    try {
        throw;
    } catch (const Refusal& error) {
        return problem_response(error.status(), error.what());
    } catch (const NotFound& error) {
        return problem_response(404, error.what());
    } catch (const InputError& error) {
        return problem_response(400, error.what());
    } catch (const StoreFull& error) {
        return problem_response(507, error.what());
    } catch (const std::exception& error) {
        return problem_response(500, error.what());
    }
}

void add_usual_headers(const Request& request, Response& response) {
    response.headers.insert(
        {{"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-cache"},
         {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"}});
    if (!response.etag.empty()) {
        response.headers["ETag"] = '"' + response.etag + '"';
        if (request.has_etag(response.etag)) {
            response.status = 304;
            response.body.clear();
        }
    }
}

void log(const Request& request, const Response& response, double seconds) {
    const bool denied = response.status == 401 || response.status == 403;
    const auto level = response.status >= 500 ? spdlog::level::err
                       : denied               ? spdlog::level::warn
                                              : spdlog::level::debug;
    if (spdlog::should_log(level)) {
        // As JSON, a path cannot start a line of its own. A client's mistakes are not quoted, since
        // they may show its source.
        spdlog::log(level, "{} {} {} in {:.1f} ms{}{}", request.method,
                    dump_json(request.path.substr(0, 200)), response.status, seconds * 1000,
                    level == spdlog::level::debug ? "" : ": ",
                    level == spdlog::level::debug ? "" : trim(response.body));
    }
}

}  // namespace

Response Router::answer(Request request, const IncomingBody& body) const {
    const auto start = std::chrono::steady_clock::now();
    std::string label = "none";
    Response response;
    try {
        response = dispatch(request, body, label);
    } catch (const std::exception&) {
        response = problem_for_current_exception();
    }
    add_usual_headers(request, response);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    metrics_.record(label, response.status, taken.count());
    log(request, response, taken.count());
    return response;
}

Response Router::dispatch(Request& request, const IncomingBody& body, std::string& label) const {
    guard_.check_site(request);
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    const auto segments = split(request.path, '/');
    std::vector<std::string> allowed;
    for (const Route& route : routes_) {
        std::optional<Parts> parts = match(route.path, segments);
        if (parts && route.method == method) {
            label = route.method + ' ' + route.path;
            guard_.check_token(request, route.permission);
            if (route.path.starts_with("/v1/")) {
                check_query(route, request);
            }
            request.parts = std::move(*parts);
            return handle(route, request, body);
        }
        if (parts) {
            allowed.push_back(route.method);
        }
    }
    if (allowed.empty()) {
        throw NotFound(
            fmt::format("nothing is at {:.200}; /v1/openapi.json lists the routes", request.path));
    }
    const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
    Response response = problem_response(405, "this path takes " + methods);
    response.headers["Allow"] = methods;
    return response;
}

Response Router::handle(const Route& route, Request& request, const IncomingBody& body) const {
    if (!route.file_type.empty() && lower_case(request.header("content-type")) == route.file_type) {
        const TemporaryFolder folder;
        request.body_file = folder.path() / "upload";
        read_into_file(body, request.body_file);
        return route.handle(request);
    }
    MemoryBudget::Share share(route.permission == Permission::write ? writers_memory_
                                                                    : readers_memory_);
    Request whole = request;  // With its body, it ends before the share does.
    whole.body = read_into_memory(body, route, share);
    return route.handle(whole);
}

}  // namespace warpfit::http
