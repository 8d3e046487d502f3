#include "backend_cuda/foreign_load.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>

#include "backend_cuda/nvml.hpp"

namespace warpfit {
namespace {

struct Load {
    std::atomic<bool> now = false;
    std::atomic<bool> since_asked = false;
};

unsigned children_of_parent() {
    unsigned count = 0;
    std::error_code gone;
    for (std::filesystem::directory_iterator each("/proc", gone), end; each != end;
         each.increment(gone)) {
        std::string status;
        std::getline(std::ifstream(each->path() / "stat"), status);
        // The line is `PID (NAME) S PARENT ...`.
        const auto name_end = status.rfind(") ");
        count += std::isdigit(each->path().filename().c_str()[0]) != 0 && name_end != status.npos &&
                 std::strtol(&status[name_end + 4], nullptr, 10) == getppid();
    }
    return std::max(1U, count);
}

void poll(const std::string& hardware_id, bool siblings_share, const std::weak_ptr<Load>& watched) {
    const std::optional<Nvml> nvml = Nvml::open(hardware_id);
    while (const auto load = nvml ? watched.lock() : nullptr) {
        const unsigned all = nvml->compute_processes().value_or(0);
        load->now = all > 1 && (!siblings_share || all > children_of_parent());
        load->since_asked = load->since_asked || load->now;
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
}

}  // namespace

std::function<bool()> watch_nvidia_load(const std::string& hardware_id, bool siblings_share) {
    const auto load = std::make_shared<Load>();
    // On a thread, because starting NVML takes longer than many trials.
    std::thread(poll, hardware_id, siblings_share, std::weak_ptr(load)).detach();
    return [load] { return load->since_asked.exchange(false) || load->now; };
}

std::optional<unsigned> nvidia_busy_percent(const std::string& hardware_id) {
    const std::optional<Nvml> nvml = Nvml::open(hardware_id);
    return nvml ? nvml->busy_percent() : std::nullopt;
}

}  // namespace warpfit
