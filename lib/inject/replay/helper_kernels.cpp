#include "replay/helper_kernels.hpp"

namespace warpfit::inject {
namespace {

constexpr const char* kernels = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry warpfit_pause() {
    .reg .pred %waiting;
    .reg .s64 %now, %end;
    mov.u64 %end, %clock64;
    add.s64 %end, %end, 100000;
again:
    mov.u64 %now, %clock64;
    setp.lt.s64 %waiting, %now, %end;
    @%waiting bra again;
    ret;
}

.visible .entry warpfit_differs(.param .u64 first, .param .u64 second, .param .u64 bytes,
                                .param .u64 flag) {
    .reg .pred %done, %different;
    .reg .u32 %block, %threads, %thread, %blocks, %a, %b;
    .reg .u64 %first, %second, %bytes, %flag, %at, %stride, %place;
    ld.param.u64 %first, [first];
    ld.param.u64 %second, [second];
    ld.param.u64 %bytes, [bytes];
    ld.param.u64 %flag, [flag];
    mov.u32 %block, %ctaid.x;
    mov.u32 %threads, %ntid.x;
    mov.u32 %thread, %tid.x;
    mov.u32 %blocks, %nctaid.x;
    mad.lo.u32 %thread, %block, %threads, %thread;
    cvt.u64.u32 %at, %thread;
    mul.wide.u32 %stride, %blocks, %threads;
next:
    setp.ge.u64 %done, %at, %bytes;
    @%done ret;
    add.u64 %place, %first, %at;
    ld.u8 %a, [%place];
    add.u64 %place, %second, %at;
    ld.u8 %b, [%place];
    setp.ne.u32 %different, %a, %b;
    add.u64 %at, %at, %stride;
    @!%different bra next;
    st.u8 [%flag], 1;
    ret;
}
)";

void launch(CUfunction function, unsigned blocks, unsigned threads, void** parameters) {
    call(driver().cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, nullptr, parameters,
         nullptr);
}

}  // namespace

HelperKernels::HelperKernels()
    : module_(make_owned(driver().cuModuleUnload, driver().cuModuleLoadData, kernels)),
      flag_(make_owned(driver().cuMemFree, driver().cuMemAlloc, 1)) {
    call(driver().cuModuleGetFunction, &pause_, module_.get(), "warpfit_pause");
    call(driver().cuModuleGetFunction, &differs_, module_.get(), "warpfit_differs");
}

void HelperKernels::queue_pause() const { launch(pause_, 1, 1, nullptr); }

bool HelperKernels::equal(CUdeviceptr first, CUdeviceptr second, std::uint64_t bytes) const {
    CUdeviceptr flag = flag_.get();
    void* parameters[] = {&first, &second, &bytes, &flag};
    call(driver().cuMemsetD8Async, flag, 0, 1, nullptr);
    launch(differs_, 1024, 256, parameters);
    char differs = 0;
    call(driver().cuMemcpyDtoH, &differs, flag, 1);
    return differs == 0;
}

}  // namespace warpfit::inject
