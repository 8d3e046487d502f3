#include "baseline/ci_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpfit {
namespace {

/// Valid UTF-8 with none of the characters that XML forbids, and with `special` ones as numeric
/// references, which XML, HTML and Markdown all read as plain text.
std::string with_references(const std::string& text, std::string_view special) {
    std::string valid = printable(Json::parse(dump_json(text)).get<std::string>());
    for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
        for (std::size_t at = 0; (at = valid.find(forbidden, at)) != std::string::npos;) {
            valid.replace(at, forbidden.size(), "\uFFFD");
        }
    }
    std::string escaped;
    for (const char letter : valid) {
        escaped += special.find(letter) != special.npos ? fmt::format("&#{};", +letter)
                                                        : std::string(1, letter);
    }
    return escaped;
}

std::string xml_text(const std::string& text) { return with_references(text, "<>&\"\n\t"); }

/// Inside `code`, sites also leave mentions, emoji names and issue numbers alone.
std::string markdown_code(const std::string& text) {
    std::string escaped = with_references(text, "<>&\\`*_[]|~$\n");
    for (const auto& [link, broken] :
         {std::pair("://", "&#58;//"), std::pair("www.", "www&#46;")}) {
        for (std::size_t at = 0; (at = escaped.find(link, at)) != std::string::npos;) {
            escaped.replace(at, std::string_view(link).size(), broken);
        }
    }
    return text.empty() ? "" : "<code>" + escaped + "</code>";
}

std::string test_case_xml(const CheckCase& checked) {
    std::string inside;
    // Most readers show only one failure of a test case.
    if (!checked.failures.empty()) {
        std::vector<std::string> texts;
        texts.reserve(checked.failures.size());
        for (const CheckFailure& failure : checked.failures) {
            texts.push_back(xml_text(failure.text));
        }
        inside = fmt::format(R"(<failure type="{0}" message="{1}">{2}: {1}</failure>)",
                             to_string(checked.failures.front().cause),
                             fmt::to_string(fmt::join(texts, "; ")), xml_text(case_title(checked)));
    }
    const std::string notes = xml_text(fmt::to_string(fmt::join(checked.notes, "\n")));
    if (checked.skipped) {
        inside += fmt::format(R"(<skipped message="{}"/>)", notes);
    } else if (!notes.empty()) {
        inside += "<system-out>" + notes + "</system-out>";
    }
    return fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                       xml_text(checked.found.kernel), xml_text(case_title(checked)), inside);
}

std::string markdown_table(const std::vector<CheckCase>& cases) {
    constexpr std::size_t columns_of_names = 3;
    std::vector<std::vector<std::string>> rows = check_rows(cases);
    for (std::size_t row = 1; row < rows.size(); ++row) {
        std::transform(rows[row].begin(), rows[row].begin() + columns_of_names, rows[row].begin(),
                       markdown_code);
    }
    rows.insert(rows.begin() + 1, std::vector<std::string>(rows.front().size(), "---"));
    std::string table;
    for (const auto& row : rows) {
        table += fmt::format("| {} |\n", fmt::join(row, " | "));
    }
    return table;
}

}  // namespace

std::string junit_xml(const std::vector<CheckCase>& cases) {
    std::string body;
    for (const CheckCase& checked : cases) {
        body += test_case_xml(checked);
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"warpfit\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n"
        "{}  </testsuite>\n</testsuites>\n",
        cases.size(),
        std::ranges::count_if(cases, [](const auto& each) { return !each.failures.empty(); }),
        std::ranges::count(cases, true, &CheckCase::skipped), body);
}

std::string markdown_summary(const std::vector<CheckCase>& cases) {
    std::string failures;
    std::string notes;
    for (const CheckCase& checked : cases) {
        const std::string title = markdown_code(case_title(checked));
        for (const CheckFailure& failure : checked.failures) {
            failures += fmt::format("- **{}** {}: {}\n", to_string(failure.cause), title,
                                    markdown_code(failure.text));
        }
        for (const std::string& note : checked.notes) {
            notes += fmt::format("- {}: {}\n", title, markdown_code(note));
        }
    }
    const std::string list = failures + notes;
    return fmt::format("### warpfit: {}\n\n{}{}{}", check_summary(cases), list,
                       list.empty() ? "" : "\n", markdown_table(cases));
}

}  // namespace warpfit
