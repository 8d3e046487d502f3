#include "hooks/host.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace warpfit::inject {
namespace {

/// Two copies of CUPTI in one process would both hook the driver, so the program's own comes first.
void* open_cupti() {
    for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
        if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) {
            return loaded;
        }
    }
    return dlopen(setting("WARPFIT_CUPTI").c_str(), RTLD_LAZY);
}

}  // namespace

void* find_function(const char* name) {
    static void* const cupti = open_cupti();
    static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    void* const library = std::string_view(name).starts_with("cupti") ? cupti : driver;
    void* const function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr) {
        throw std::runtime_error(std::string(name) +
                                 " was not found; the driver or CUPTI is too old");
    }
    return function;
}

void check(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS) {
        const char* text = "unknown error";
        WARPFIT_FUNCTION(cuGetErrorString)(result, &text);
        throw std::runtime_error(std::string(call) + ": " + text);
    }
}

void check(CUptiResult result, const char* call) {
    if (result != CUPTI_SUCCESS) {
        const char* text = "unknown error";
        WARPFIT_FUNCTION(cuptiGetResultString)(result, &text);
        throw std::runtime_error(std::string(call) + ": " + text);
    }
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
        return;  // The program's own output is no place for it.
    }
}

}  // namespace warpfit::inject

/// The driver calls this when it starts, for the library in CUDA_INJECTION64_PATH.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
    using namespace warpfit::inject;
    try {
        setting("WARPFIT_CAPTURE_KERNEL").empty() ? start_profiling() : start_capturing();
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
    return 1;
}
