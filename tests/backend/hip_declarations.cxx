// Compiles only if driver/hip/declarations.hpp agrees with the headers of the ROCm at hand.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstddef>
#include <type_traits>

#include "driver/hip/declarations.hpp"

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#define hipGetDeviceProperties hipGetDevicePropertiesR0000
using TheirProperties = hipDeviceProp_tR0000;
#else
using TheirProperties = hipDeviceProp_t;
#endif

namespace warpfit::hip {

/// Whether one of ROCm's types is passed as ours is. What a pointer points to may differ in const.
template <class Theirs, class Ours>
constexpr bool alike = std::is_same_v<Theirs, Ours> ||
                       (std::is_enum_v<Theirs> && std::is_same_v<Ours, int> &&
                        sizeof(std::conditional_t<std::is_enum_v<Theirs>, Theirs, char>) == 4);
template <class Theirs, class Ours>
constexpr bool alike<Theirs*, Ours*> =
    alike<std::remove_const_t<Theirs>, std::remove_const_t<Ours>>;
template <>
constexpr bool alike<hipModule_t, Module> = true;
template <>
constexpr bool alike<hipFunction_t, Function> = true;
template <>
constexpr bool alike<hipStream_t, Stream> = true;
template <>
constexpr bool alike<hipEvent_t, Event> = true;
template <>
constexpr bool alike<hiprtcProgram, Program> = true;
template <>
constexpr bool alike<TheirProperties, DeviceProperties> = true;

template <class TheirResult, class... Theirs, class OurResult, class... Ours>
constexpr bool same_call(TheirResult (*)(Theirs...), OurResult (*)(Ours...)) {
    return alike<TheirResult, OurResult> && (alike<Theirs, Ours> && ...);
}

// The header overloads hipMalloc with a template, so a cast picks the function.
#define hipMalloc static_cast<hipError_t (*)(void**, std::size_t)>(hipMalloc)
#define CHECK(member, name, type) \
    static_assert(same_call(name, std::add_pointer_t<type>()), #name);
WARPFIT_HIP_FUNCTIONS(CHECK)
WARPFIT_HIPRTC_FUNCTIONS(CHECK)
#if HIP_VERSION >= 50500000
WARPFIT_HIP_LATER_FUNCTIONS(CHECK)
#endif

static_assert(success == hipSuccess && success == HIPRTC_SUCCESS);
static_assert(hipStreamCaptureStatusNone == 0);
static_assert(max_threads_attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(static_shared_attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
static_assert(local_bytes_attribute == HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
static_assert(registers_attribute == HIP_FUNC_ATTRIBUTE_NUM_REGS);

static_assert(sizeof(DeviceProperties) == sizeof(TheirProperties));
#define FIELD(ours, theirs)                                                                \
    static_assert(offsetof(DeviceProperties, ours) == offsetof(TheirProperties, theirs) && \
                  std::is_same_v<decltype(DeviceProperties::ours),                         \
                                 decltype(TheirProperties::theirs)>);
FIELD(name, name)
FIELD(memory_bytes, totalGlobalMem)
FIELD(shared_bytes_per_block, sharedMemPerBlock)
FIELD(warp_size, warpSize)
FIELD(max_threads_per_block, maxThreadsPerBlock)
FIELD(max_block, maxThreadsDim)
FIELD(max_grid, maxGridSize)
FIELD(compute_units, multiProcessorCount)
FIELD(l2_bytes, l2CacheSize)
FIELD(pci_domain, pciDomainID)
FIELD(pci_bus, pciBusID)
FIELD(pci_device, pciDeviceID)
FIELD(target, gcnArchName)
FIELD(cooperative_launch, cooperativeLaunch)
FIELD(watchdog, kernelExecTimeoutEnabled)

}  // namespace warpfit::hip
