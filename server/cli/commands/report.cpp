#include "report/report.hpp"

#include <fmt/format.h>

#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "options/kernel_name.hpp"
#include "options/open_store.hpp"
#include "plans/plan_source.hpp"
#include "remote.hpp"
#include "text/report_text.hpp"
#include "transport/http_client.hpp"
#include "web/page.hpp"

namespace warpfit::cli {
namespace {

// A saved page holds further series only up to these, so that it stays quick to open.
constexpr std::size_t max_saved_series = 64;
constexpr std::int64_t max_saved_trials = 200'000;

std::string report_target(const ReportQuery& query) {
    std::string target = kernel_target(query.kernel) + "/report";
    char separator = '?';
    for (const auto& [name, value] :
         {std::pair("series", query.series ? std::to_string(*query.series) : ""),
          std::pair("device", query.device), std::pair("size", to_string(query.size)),
          std::pair("version", query.version)}) {
        if (!value.empty()) {
            target +=
                fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_encode(value));
        }
    }
    return target;
}

Json load(const Globals& globals, const ReportQuery& query) {
    if (!globals.server.empty()) {
        return call_daemon(globals, "GET", report_target(query));
    }
    Store store = open_store(globals);
    PlanCache plans;
    return report_document(store, query, plan_source(plans, store));
}

/// The other series of the first report's version, and imported ones, as far as the query leaves
/// them open.
std::vector<std::int64_t> companions(const Json& first, const ReportQuery& query) {
    if (first.at("analysis").is_null() || query.series) {
        return {};
    }
    const Json& shown = first.at("analysis").at("series");
    std::int64_t trials = shown.at("trial_count");
    std::vector<std::int64_t> ids;
    for (const Json& other : first.at("series")) {
        const auto same = [&](const char* member) { return other.at(member) == shown.at(member); };
        const bool imported = query.version.empty() && other.at("timer") == "imported";
        const std::int64_t more = other.at("trial_count");
        if (!same("id") && (same("version") || imported) &&
            (query.device.empty() || same("device")) && (query.size.empty() || same("size")) &&
            ids.size() + 1 < max_saved_series && trials + more <= max_saved_trials) {
            ids.push_back(other.at("id"));
            trials += more;
        }
    }
    return ids;
}

class Report : public Command {
public:
    Usage usage() override {
        return {"report",
                "Show what won, by how much, why, and whether to trust it",
                "warpfit report stencil\n"
                "warpfit report stencil --size nx=1024,ny=768 --html stencil.html",
                {name_option(query_.kernel),
                 {"--device", &query_.device, "A device's id or class key", "DEVICE"},
                 {"--size", &size_, "Some or all of the axes (default: the spec's size)", "SIZE"},
                 {"--hash,--kernel-version", &query_.version,
                  "The version whose hash starts with this", "HASH"},
                 {"--series", &query_.series, "One series, by the id that a report lists", "ID"},
                 {"--html", &html_, "Write one page that opens with no daemon", "FILE"}}};
    }

    int run(const Globals& globals) override {
        if (html_ && html_->empty()) {
            throw InputError("--html needs the name of a file");
        }
        const KernelName kernel = parse_kernel_name(query_.kernel, query_.version);
        query_.kernel = kernel.name;
        query_.version = kernel.version;
        if (size_) {
            query_.size = parse_size(*size_);
        }
        const Json report = load(globals, query_);
        const Json& analysis = report.at("analysis");
        if ((html_ || !globals.json) && !analysis.is_null() && !analysis.contains("pins")) {
            throw Failure(
                "the daemon is of an earlier release, and does not word its reports; upgrade it, "
                "or use --json");
        }
        if (html_) {
            std::string reports = "[" + dump_json(report);
            for (const std::int64_t id : companions(report, query_)) {
                reports += "," + dump_json(load(globals, {.kernel = query_.kernel, .series = id}));
            }
            write_file(*html_, web::report_page(reports + "]"));
            std::cerr << "Wrote " << printable(*html_) << '\n';
        }
        if (globals.json) {
            std::cout << dump_json(report) << '\n';
        } else if (!html_) {
            std::cout << printable(report_text(report));
        }
        return 0;
    }

private:
    ReportQuery query_;
    std::optional<std::string> size_;
    std::optional<std::string> html_;
};

const Registration<Report> report_registration;

}  // namespace
}  // namespace warpfit::cli
