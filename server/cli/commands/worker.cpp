#include "command.hpp"
#include "worker_process/worker_process.hpp"

namespace warpfit::cli {
namespace {

class ServeAsWorkerCommand final : public Command {
public:
    Usage usage() override {
        return {.name = "worker",
                .options = {
                    {"SCRATCH", &scratch_, "A folder that the worker owns", "", true},
                    {"--background", &background_, "Run at a lower priority"},
                    {"--live-job", &live_job_, "Tune a kernel inside a running program", "FILE"}}};
    }

    int run(const Globals&) override { serve_as_worker(scratch_, background_, live_job_); }

private:
    std::string scratch_;
    bool background_ = false;
    std::string live_job_;
};

const Registration<ServeAsWorkerCommand> worker_registration;

}  // namespace
}  // namespace warpfit::cli
