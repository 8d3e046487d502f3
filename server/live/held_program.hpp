#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "live/live_job.hpp"
#include "wire.hpp"

namespace warpfit {

wire::Shape shape_of(const Launch& launch);

/// The injected library could not do what it was asked, and is still there.
class CallFailed : public Failure {
public:
    using Failure::Failure;
};

/// One run of a job's program, with its output discarded, which stops at the job's launch. The
/// program is in this worker's process group, and ends with the worker.
class HeldProgram {
public:
    /// Starts it, and moves this process to its working folder. `folder` is private to this user.
    HeldProgram(const LiveJob& job, const std::filesystem::path& folder);

    /// Lets it run to the next launch of the job's kernel and shape, and returns the bytes of that
    /// launch's parameters. Nothing if it ends first.
    std::optional<std::vector<std::string>> next_launch();

    /// Throws CallFailed, or another Failure if the program is gone.
    template <class... Arguments>
    wire::Message call(wire::Call what, const Arguments&... arguments) {
        wire::send(held_.get(), wire::Message::of(what, arguments...));
        return results_of(wire::receive(held_.get()));
    }

    /// How it ended, for a message. Waits until it has.
    std::string ending();

private:
    static wire::Message results_of(std::optional<wire::Message> answer);

    const LiveJob& job_;
    std::filesystem::path folder_;
    Descriptor listener_;
    Descriptor ended_;  ///< Readable once the program has ended.
    std::shared_future<int> status_;
    std::vector<Descriptor> processes_;  ///< Those of the program's that have connected.
    Descriptor held_;
};

}  // namespace warpfit
