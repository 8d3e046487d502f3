#include <gmock/gmock.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "driver/cuda/release.hpp"
#include "driver/hip/amdgpu.hpp"
#include "measure/cache_flush.hpp"

namespace warpfit {
namespace {

using cuda::Release;

TEST(CudaRelease, IsReadFromWhatTheToolkitPrints) {
    EXPECT_EQ(cuda::release_named_in("...\nCuda compilation tools, release 12.9, V12.9.86\n"),
              (Release{12, 9}));
    EXPECT_EQ(cuda::release_named_in("Cuda compilation tools, release "), std::nullopt);
    EXPECT_EQ(cuda::release_named_in(""), std::nullopt);
}

TEST(CudaRelease, ServesAnArchitectureFromItsArrivalToItsRemoval) {
    EXPECT_TRUE(cuda::serves({12, 9}, "sm_70"));
    EXPECT_FALSE(cuda::serves({13, 0}, "sm_70"));
    EXPECT_TRUE(cuda::serves({13, 0}, "sm_75"));
    EXPECT_FALSE(cuda::serves({12, 6}, "sm_120a"));
    EXPECT_TRUE(cuda::serves({12, 8}, "sm_120a"));
}

TEST(Amdgpu, TheDriversFolderGivesAnAddressItsDomainAndAGpuItsLoad) {
    const TemporaryFolder driver;
    write_file(driver.path() / "0002:c1:00.0/gpu_busy_percent", "97\n");
    write_file(driver.path() / "0000:03:00.0/gpu_busy_percent", "0\n");
    write_file(driver.path() / "unbind", "");
    const std::string id = gpu::amd_hardware_id(0xc1, 0, driver.path());
    EXPECT_EQ(id, gpu::amd_hardware_id(2, 0xc1, 0));
    EXPECT_EQ(gpu::amd_busy_percent(id, driver.path()), 97);
    EXPECT_EQ(gpu::amd_busy_percent(gpu::amd_hardware_id(0, 3, 0), driver.path()), 0);
    EXPECT_EQ(gpu::amd_busy_percent("cpu", driver.path()), std::nullopt);
}

TEST(ColdCache, CoversTheInfinityCacheUnderHipAndOpencl) {
    const auto mebibytes = [](DeviceClass kind, std::int64_t l2_mebibytes) {
        return flush_bytes(
                   {.device_class = std::move(kind), .limits = {.l2_bytes = l2_mebibytes << 20}}) >>
               20;
    };
    EXPECT_EQ(mebibytes({Backend::hip, "gfx942", "AMD Instinct MI300X"}, 4), 512);
    EXPECT_EQ(mebibytes({Backend::opencl, "gpu", "gfx942:sramecc+:xnack-"}, 0), 512);
    EXPECT_EQ(mebibytes({Backend::hip, "gfx90a", "AMD Instinct MI210"}, 8), 16);
    EXPECT_EQ(mebibytes({Backend::cuda, "sm_90", "NVIDIA H100"}, 50), 100);
}

}  // namespace
}  // namespace warpfit
