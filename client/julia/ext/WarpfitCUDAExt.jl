module WarpfitCUDAExt

import CUDA
import Warpfit

function Warpfit.inspect(kernel::CUDA.HostKernel)
    attributes = CUDA.attributes(kernel.fun)
    resources = Warpfit.Resources(
        registers=attributes[CUDA.FUNC_ATTRIBUTE_NUM_REGS],
        static_shared=attributes[CUDA.FUNC_ATTRIBUTE_SHARED_SIZE_BYTES],
        max_threads=attributes[CUDA.FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
        max_dynamic_shared=attributes[CUDA.FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
    return (; resources, device=Warpfit.device_key(facts(CUDA.device())...))
end

function facts(device)
    (; major, minor) = CUDA.capability(device)
    return (backend="cuda", architecture="sm_$major$minor", model=CUDA.name(device),
            sm_count=CUDA.attribute(device, CUDA.DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))
end

function Warpfit.compiled_loop_kernel(backend::CUDA.CUDABackend, name, f, context, arguments)
    kernel = CUDA.@cuda launch=false always_inline=backend.always_inline f(context, arguments...)
    device = CUDA.device()
    return Warpfit.LoopKernel(name, Warpfit.Resources(kernel); facts(device)...,
                              warp_size=CUDA.warpsize(device))
end

Warpfit.current_device(::CUDA.CUDABackend) = CUDA.deviceid(CUDA.device())
Warpfit.is_capturing(::CUDA.CUDABackend) = CUDA.is_capturing()

end
