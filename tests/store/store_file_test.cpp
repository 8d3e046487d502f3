#include "store/store_file.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "store/database.hpp"
#include "stored_kernel.hpp"

/// Stands in for libc's, as a test cannot mount NFS: files whose path holds "on NFS" are there.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int statfs(const char* path, struct statfs* status) noexcept {
    const auto result = static_cast<int>(syscall(SYS_statfs, path, status));
    if (std::string_view(path).find("on NFS") != std::string_view::npos) {
        status->f_type = 0x6969;
    }
    return result;
}

namespace warpfit {
namespace {

std::string journal_of(Store store) {
    Rows row = store.database().query("PRAGMA journal_mode");
    return row.next() ? row.text(0) : "";
}

TEST(StoreFile, AStoreHasAWriteAheadLogOnlyWhileItIsOnALocalDisk) {
    const testing::ScratchFolder folder;
    Store(folder.path() / "local").put_kernel(fill_spec());
    EXPECT_EQ(journal_of(Store(folder.path() / "local")), "wal");
    std::filesystem::rename(folder.path() / "local", folder.path() / "on NFS");
    EXPECT_EQ(journal_of(Store(folder.path() / "on NFS")), "delete");
    EXPECT_EQ(Store(folder.path() / "on NFS").kernels().size(), 1);
}

TEST(StoreFile, ANewStoreAndItsLogAreForTheirOwnerAloneAndAnOldOneKeepsItsMode) {
    using std::filesystem::perms;
    const testing::ScratchFolder folder;
    const auto file = folder.path() / "store.db";
    const mode_t usual = umask(0);
    const Store store(file);
    umask(usual);
    for (const char* suffix : {"", "-wal"}) {
        EXPECT_EQ(status(companion_file(file, suffix)).permissions(), perms{0600});
    }
    permissions(file, perms{0664});
    Store(file).put_kernel(fill_spec());
    EXPECT_EQ(status(file).permissions(), perms{0664});
}

}  // namespace
}  // namespace warpfit
