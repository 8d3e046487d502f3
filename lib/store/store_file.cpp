#include "store/store_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "base/files.hpp"
#include "base/text.hpp"
#include "store/store.hpp"

namespace warpfit {
namespace {

/// What statfs() reports for file systems that several machines may mount.
constexpr std::array<std::uint32_t, 16> network_file_systems = {
    0x00006969,  // NFS
    0x0000517b,  // SMB
    0xfe534d42,  // SMB 2
    0xff534d42,  // CIFS
    0x0bd00bd0,  // Lustre
    0x47504653,  // GPFS (Storage Scale)
    0x19830326,  // BeeGFS
    0xaad7aaea,  // PanFS
    0x18031977,  // WekaFS
    0x00c36400,  // CephFS
    0x5346414f,  // OpenAFS
    0x6b414653,  // kAFS
    0x7461636f,  // OCFS2
    0x01161970,  // GFS2
    0x01021997,  // 9P
    0x65735546,  // FUSE, as for GlusterFS and sshfs
};

[[noreturn]] void throw_unwritable(const std::filesystem::path& store, std::string_view what,
                                   int cause) {
    const std::string message = fmt::format("{}: {}: {}; --db names another store", store.string(),
                                            what, std::strerror(cause));
    if (cause == ENOSPC || cause == EDQUOT) {
        throw StoreFull(message);
    }
    throw StoreReadOnly(message);
}

}  // namespace

std::filesystem::path companion_file(const std::filesystem::path& store, std::string_view suffix) {
    std::error_code failed;
    std::filesystem::path file = std::filesystem::weakly_canonical(store, failed);
    if (failed) {
        file = store;
    }
    return file += suffix;
}

void prepare_store_file(const std::filesystem::path& store) {
    // Closing a descriptor drops all of the process's locks on its file, so no other thread may
    // have connected to the new file by then.
    static std::mutex creating;
    const std::scoped_lock lock(creating);
    if (access(store.c_str(), F_OK) != 0) {
        std::error_code failed;
        std::filesystem::create_directories(std::filesystem::absolute(store).parent_path(), failed);
        if (failed || !Descriptor(open(store.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600))) {
            throw_unwritable(store, "cannot create the store", failed ? failed.value() : errno);
        }
    } else if (access(store.c_str(), R_OK) != 0) {
        throw Failure(
            fmt::format("{}: cannot read the store: {}", store.string(), std::strerror(errno)));
    } else if (access(store.c_str(), W_OK) != 0) {
        throw_unwritable(store, "cannot write the store", errno);
    }
}

void require_writable_folder(const std::filesystem::path& store) {
    const auto folder = std::filesystem::absolute(companion_file(store, "")).parent_path();
    if (access(folder.c_str(), W_OK) != 0) {
        throw_unwritable(store, "cannot write in the store's folder", errno);
    }
}

bool needs_rollback_journal(const std::filesystem::path& store) {
    if (const std::string chosen = environment_variable("WARPFIT_JOURNAL"); !chosen.empty()) {
        constexpr std::array<std::string_view, 2> names = {"wal", "rollback"};
        return parse_name<int>("WARPFIT_JOURNAL", chosen, names) == 1;
    }
    struct statfs status{};
    return statfs(store.c_str(), &status) == 0 &&
           std::ranges::count(network_file_systems, static_cast<std::uint32_t>(status.f_type)) > 0;
}

void keep_reserve(const std::filesystem::path& store) {
    const std::filesystem::path file = companion_file(store, "-reserve");
    const Descriptor reserve(open(file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (reserve && posix_fallocate(reserve.get(), 0, 1 << 20) != 0) {
        unlink(file.c_str());
    }
}

ReleasedReserve::ReleasedReserve(std::filesystem::path store)
    : store_(std::move(store)), existed_(unlink(companion_file(store_, "-reserve").c_str()) == 0) {}

ReleasedReserve::~ReleasedReserve() {
    if (existed_) {
        keep_reserve(store_);
    }
}

}  // namespace warpfit
