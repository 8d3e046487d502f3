#include "worker/machine_faults.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <cstring>
#include <mutex>

#include "base/files.hpp"
#include "worker/worker.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

/// More than a compiler needs for a usual kernel. It frees what it had taken when it fails, so a
/// disk or an address space that has just run out is not quite full afterwards.
constexpr off_t spare_disk_bytes = 4 << 20;
constexpr std::size_t spare_memory_bytes = std::size_t{256} << 20;

constexpr int max_explained_failures = 12;
constexpr int max_unexplained_failures = 5;
constexpr std::chrono::milliseconds first_pause(10);
constexpr std::chrono::milliseconds longest_pause(1000);

struct Symptom {
    std::string_view words;
    const char* cause;
};

/// A library that ends its process leaves only its last words, so these are matched as text.
constexpr std::array<Symptom, 9> symptoms = {{
    {"No space left on device", "a disk is full"},
    {"Disk quota exceeded", "a disk quota is used up"},
    {"Input/output error", "a disk is failing"},
    {"Too many open files", "too many files are open"},
    {"Cannot allocate memory", "memory is short"},
    {"std::bad_alloc", "memory is short"},
    {"LLVM ERROR: out of memory", "memory is short"},
    {"CL_OUT_OF_HOST_MEMORY", "memory is short"},
    {"failed to map segment", "memory is short"},
}};

/// Takes the room for a moment, since a file system's count of free blocks ignores quotas.
std::optional<std::string> disk_shortage(fs::path folder) {
    std::error_code ignored;
    while (folder.has_relative_path() && !fs::is_directory(folder, ignored)) {
        folder = folder.parent_path();
    }
    if (folder.empty()) {
        return std::nullopt;
    }
    std::string name = folder / ".warpfit-XXXXXX";
    const Descriptor file(mkostemp(name.data(), O_CLOEXEC));
    int error = errno;
    if (file) {
        unlink(name.c_str());
        error = posix_fallocate(file.get(), 0, spare_disk_bytes);
    }
    if (error == ENOSPC || error == EDQUOT || error == EIO) {
        return fmt::format("cannot write to {}: {}", folder.string(), std::strerror(error));
    }
    return std::nullopt;
}

bool memory_is_short() {
    void* spare = mmap(nullptr, spare_memory_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return spare == MAP_FAILED || munmap(spare, spare_memory_bytes) != 0;
}

}  // namespace

std::optional<std::string> host_shortage() {
    if (memory_is_short()) {
        return fmt::format("memory is short: a process cannot get {} MiB more",
                           spare_memory_bytes >> 20);
    }
    std::error_code ignored;
    for (const fs::path& folder : {fs::temp_directory_path(ignored), cache_folder().parent_path(),
                                   fs::path(environment_variable("POCL_CACHE_DIR"))}) {
        if (auto shortage = disk_shortage(folder)) {
            return shortage;
        }
    }
    return std::nullopt;
}

std::optional<std::string> machine_cause(const Failure& failure) {
    std::string message = failure.what();
    if (dynamic_cast<const MachineFault*>(&failure) != nullptr) {
        return message;
    }
    if (killed_from_outside(failure)) {
        return message + "; is memory short, or is another program signalling it?";
    }
    if (auto shortage = host_shortage()) {
        return shortage;
    }
    for (const auto& [words, cause] : symptoms) {
        if (message.find(words) != std::string::npos) {
            return fmt::format("{} ({})", cause, words);
        }
    }
    return std::nullopt;
}

void Retries::after(const Failure& failure) {
    if (const auto cause = machine_cause(failure)) {
        if (++explained_ == max_explained_failures) {
            throw MachineFault(*cause);
        }
    } else if (++unexplained_ == max_unexplained_failures) {
        throw Failure(failure.what());
    }
    const auto pause =
        std::min(longest_pause, first_pause * (1 << (explained_ + unexplained_ - 1)));
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop_, pause, [] { return false; });
    if (stop_.stop_requested()) {
        throw Stopped();
    }
}

bool Retries::on_last_try() const { return unexplained_ + 1 == max_unexplained_failures; }

}  // namespace warpfit
