#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "check/self_test.hpp"
#include "command.hpp"
#include "options/open_store.hpp"
#include "protocol/core_json.hpp"
#include "store/upkeep.hpp"
#include "text/table.hpp"
#include "worker/devices.hpp"

namespace warpfit::cli {
namespace {

struct Finding {
    std::string part;
    bool ok = true;
    std::string found;              ///< Or what is wrong.
    std::string remedy;             ///< Empty if it is ok.
    std::string state = "missing";  ///< What the table calls it if it is not ok.
};

Finding examine(const std::string& part, const std::string& remedy,
                const std::function<std::string()>& look) {
    try {
        return {part, true, look()};
    } catch (const std::exception& error) {
        return {part, false, error.what(), remedy};
    }
}

Finding driver_finding(const std::string& part, const DeviceList& list, const std::string& remedy) {
    return examine(part, remedy, [&] {
        if (list.devices.empty()) {
            throw Failure(list.problem);
        }
        const DeviceInfo& first = list.devices.front();
        const bool through_cuda = first.device_class.backend == Backend::hip &&
                                  first.device_class.architecture.starts_with("sm_");
        return through_cuda ? "none; HIP sources run on NVIDIA's GPU through NVRTC"
                            : first.driver_version;
    });
}

std::string counter_permission() {
    std::ifstream parameters("/proc/driver/nvidia/params");
    for (std::string line; std::getline(parameters, line);) {
        if (line == "RmProfilingAdminOnly: 1" && geteuid() != 0) {
            throw Failure("the driver keeps them for administrators");
        }
    }
    return "the driver's settings do not forbid them";
}

std::string amd_permission() {
    if (access("/dev/kfd", R_OK | W_OK) != 0) {
        throw Failure("/dev/kfd may not be read and written");
    }
    return "/dev/kfd may be used";
}

std::vector<Finding> examine_store(const Globals& globals) {
    namespace fs = std::filesystem;
    const std::string file = store_file(globals);
    std::vector<Finding> findings = {examine("store", "choose another with --db", [&] {
        Store store = open_store(globals);
        check_integrity(store);
        store.require_writable();
        return file + (needs_rollback_journal(file) ? ", with a rollback journal" : "");
    })};
    findings.back().state = "FAILED";
    std::error_code absent;
    const fs::perms mode = fs::status(file, absent).permissions();
    if (!absent && (mode & (fs::perms::group_read | fs::perms::others_read)) != fs::perms::none) {
        findings.push_back({"store's mode", false,
                            "other users may read the store, which holds kernels' sources",
                            fmt::format("chmod go= '{}'*", file), "warning"});
    }
    return findings;
}

std::vector<Finding> examine_machine(const std::vector<DeviceList>& lists) {
    const std::string toolkit =
        "install a CUDA toolkit that the driver and the GPU take, and set CUDA_HOME to its folder";
    const std::string rocm =
        "for AMD's GPUs, install ROCm 6 or 7, or conda-forge's hip-runtime-amd, and set ROCM_PATH "
        "to its folder if that is not /opt/rocm";
    const auto library = [](const char* name) {
        return [name] { return Worker().find_toolkit_library(name); };
    };
    const auto nvrtc = [&gpus = lists[0].devices] {
        Worker worker;
        // This explains a mismatch, which the compiler puts up with for the sake of dry runs.
        worker.find_toolkit_library("libnvrtc.so");
        return worker.compiler_version(gpus.empty() ? Target{Backend::cuda, "sm_80"}
                                                    : target_of(gpus.front()));
    };
    const auto hiprtc = [] { return Worker().compiler_version({Backend::hip, "gfx90a"}); };
    std::vector<Finding> findings = {
        driver_finding("CUDA driver", lists[0],
                       "for NVIDIA's GPUs, install driver 525 (CUDA 12.0) or later"),
        examine("NVRTC", toolkit, nvrtc),
        examine("CUPTI", toolkit + "; until then, events time kernels", library("libcupti.so")),
        examine("nvJitLink", toolkit + "; only launches from the device need it",
                library("libnvJitLink.so")),
        driver_finding("HIP runtime", lists[1], rocm),
        examine("hiprtc", rocm, hiprtc),
        driver_finding("OpenCL", lists[2],
                       "install an OpenCL loader and a driver, such as PoCL for the CPU")};
    if (!lists[0].devices.empty()) {
        findings.push_back(
            examine("counters", "load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0",
                    counter_permission));
    }
    if (access("/dev/kfd", F_OK) == 0) {
        findings.push_back(examine("AMD permission",
                                   "join the group render (or video), and log in again",
                                   amd_permission));
    }
    return findings;
}

class DoctorCommand : public Command {
public:
    Usage usage() override {
        return {"doctor",
                "Say what was found of each driver and toolkit, and test each device",
                "warpfit doctor",
                {{"--no-self-test", &no_self_test_, "Run nothing on the devices"}}};
    }

    int run(const Globals& globals) override {
        if (!globals.server.empty()) {
            throw InputError(
                "doctor examines this machine; run it on the daemon's, without --server");
        }
        const std::vector<DeviceList> lists = survey_backends();
        std::vector<Finding> findings = examine_machine(lists);
        const std::vector<Finding> store = examine_store(globals);
        findings.insert(findings.end(), store.begin(), store.end());
        bool healthy = store.front().ok && std::ranges::any_of(lists, [](const DeviceList& list) {
                           return !list.devices.empty();
                       });
        for (const DeviceList& list : lists) {
            for (const DeviceInfo& device : list.devices) {
                const auto problem = no_self_test_ ? std::nullopt : self_test(device);
                const std::string outcome =
                    no_self_test_ ? "not tested" : problem.value_or("passed the self-test");
                findings.push_back({device.id, !problem, device.device_class.model + ": " + outcome,
                                    "", "FAILED"});
                healthy = healthy && !problem;
            }
        }
        print(globals, findings);
        return healthy ? 0 : 1;
    }

private:
    static void print(const Globals& globals, const std::vector<Finding>& findings) {
        Json list = Json::array();
        std::vector<std::vector<std::string>> rows = {{"part", "state", "found"}};
        for (const auto& [part, ok, found, remedy, state] : findings) {
            list.push_back({{"part", part}, {"ok", ok}, {"found", found}, {"remedy", remedy}});
            rows.push_back({part, ok ? "ok" : state, found});
            if (!remedy.empty()) {
                rows.push_back({"", "", "-> " + remedy});
            }
        }
        fmt::print("{}",
                   globals.json ? dump_json({{"findings", list}}) + '\n' : format_table(rows));
    }

    bool no_self_test_ = false;
};

const Registration<DoctorCommand> doctor_registration;

}  // namespace
}  // namespace warpfit::cli
