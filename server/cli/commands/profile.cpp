#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/documents.hpp"
#include "base/text.hpp"
#include "injected_run.hpp"
#include "options/open_store.hpp"
#include "profile/ranking.hpp"
#include "profile/wording.hpp"
#include "remote.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::vector<std::string> profile_row(const Json& kernel) {
    const Json& shape = kernel.at("shapes").at(kernel.at("why_shape").get<std::size_t>());
    const char* more = kernel.at("shapes").size() > 1 ? " +" : "";
    return {kernel.at("text").at("name"),
            kernel.at("text").at("share"),
            kernel.at("launches").dump(),
            to_string(shape.at("grid").get<Dim3>()) + more,
            to_string(shape.at("block").get<Dim3>()),
            shape.at("registers").dump(),
            shape.at("shared_bytes").dump(),
            shape.at("text").at("occupancy"),
            shape.at("text").at("waves")};
}

std::string profile_text(const Json& profile) {
    const Json& kernels = profile.at("kernels");
    if (kernels.empty()) {
        return "warpfit saw no CUDA kernel run.\n";
    }
    std::vector<std::vector<std::string>> rows = {{"kernel", "GPU time", "launches", "grid",
                                                   "block", "registers", "shared", "occupancy",
                                                   "waves"}};
    std::string advice;
    for (const Json& kernel : kernels) {
        rows.push_back(profile_row(kernel));
        if (rows.size() <= 4 && kernel.at("worth") >= 0.005) {
            advice +=
                fmt::format("  {}: {}\n", rows.back()[0], kernel.at("why").get<std::string>());
        }
    }
    return fmt::format(
        "\n{} launches took {} on the GPU. A + marks a kernel with further shapes.\n\n{}\n{}",
        profile.at("launches").dump(), profile.at("text").at("gpu_time").get<std::string>(),
        format_table(rows),
        advice.empty() ? "Another launch is unlikely to help any of them.\n"
                       : "Most worth tuning:\n" + printable(advice) +
                             "Next: warpfit optimize -- COMMAND, or to study one launch, "
                             "warpfit capture --kernel NAME -- COMMAND\n");
}

class ProfileCommand : public Command {
public:
    Usage usage() override {
        return {"profile",
                "List an unmodified CUDA program's kernels, and rank what is worth tuning",
                "warpfit profile -- ./app input.dat\nwarpfit profile -- python train.py",
                {{"COMMAND", &command_, "The program and its arguments, after --", "", true}}};
    }

    int run(const Globals& globals) override {
        const TemporaryFolder records;
        const int status = run_injected(globals, command_, "profile", records.path());
        for (const std::string& problem : files_ending_in(records.path(), ".problem")) {
            fmt::print(stderr, "warpfit: a process was not profiled in full: {}\n",
                       printable(problem));
        }
        const std::vector<std::string> texts = files_ending_in(records.path(), ".launches");
        ProgramLaunches launches;
        for (const std::string& text : texts) {
            add_records(launches, text);
        }
        Json profile = profile_document(launches);
        try {
            profile = launches.empty() ? profile : keep(globals, texts, profile);
        } catch (const std::exception& error) {
            fmt::print(stderr, "warpfit: the profile was not stored: {}\n",
                       printable(error.what()));
        }
        profile = worded_profile(std::move(profile));
        profile["exit_status"] = status;
        globals.json ? fmt::print("{}\n", dump_json(profile))
                     : fmt::print(stderr, "{}", profile_text(profile));
        return status;
    }

private:
    Json keep(const Globals& globals, const std::vector<std::string>& records,
              const Json& profile) const {
        const std::string command = fmt::format("{}", fmt::join(command_, " "));
        if (!globals.server.empty()) {
            return call_daemon(globals, "POST", "/v1/profiles",
                               {{"command", command}, {"records", records}});
        }
        Store store = open_store_to_write(globals);
        return find_profile(store, put_profile(store, command, dump_json(profile)));
    }

    std::vector<std::string> command_;
};

const Registration<ProfileCommand> profile_registration;

}  // namespace
}  // namespace warpfit::cli
