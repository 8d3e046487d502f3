#include "hooks/host.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace warpfit::inject {

const cuda::Cupti& cupti() {
    return cuda::Cupti::load([] {
        const std::string file = setting("WARPFIT_CUPTI");
        if (const auto library = SharedLibrary::open({file})) {
            return *library;
        }
        throw std::runtime_error(file + ": cannot load CUPTI");
    });
}

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void write_record(const std::string& name, std::string_view bytes) {
    static const auto* const folder = new std::string(setting("WARPFIT_RECORDS"));
    const std::string path = *folder + "/" + name;
    const std::string partial = path + ".partial";
    const int file = open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    for (ssize_t written = 1; file >= 0 && !bytes.empty() && (written > 0 || errno == EINTR);) {
        written = write(file, bytes.data(), bytes.size());
        bytes.remove_prefix(written > 0 ? written : 0);
    }
    if (file < 0 || close(file) != 0 || !bytes.empty() ||
        std::rename(partial.c_str(), path.c_str()) != 0) {
        throw std::runtime_error(path + ": cannot write: " + std::strerror(errno));
    }
}

void report_problem(const std::string& what) noexcept {
    try {
        write_record(std::to_string(getpid()) + ".problem", what);
    } catch (const std::exception&) {
        return;  // It must not appear in the program's own output.
    }
}

}  // namespace warpfit::inject

/// The driver calls this when it starts, for the library in CUDA_INJECTION64_PATH.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
    using namespace warpfit::inject;
    try {
        const std::string task = setting("WARPFIT_TASK");
        if (task == "capture") {
            start_capturing();
        } else if (task == "hold") {
            start_holding();
        } else {
            start_profiling();
        }
        if (task == "watch") {
            start_watching();
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
    return 1;
}
