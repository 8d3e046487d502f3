module WarpfitAMDGPUExt

import AMDGPU
import Warpfit
using AMDGPU: HIP

function attribute(kernel, which)
    value = Ref{Cint}()
    HIP.hipFuncGetAttribute(value, which, kernel.fun.handle)
    return value[]
end

function Warpfit.inspect(kernel::AMDGPU.Runtime.HIPKernel)
    device = AMDGPU.device()
    resources = Warpfit.Resources(
        registers=attribute(kernel, HIP.HIP_FUNC_ATTRIBUTE_NUM_REGS),
        static_shared=attribute(kernel, HIP.HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        max_threads=attribute(kernel, HIP.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        wave_size=HIP.wavefrontsize(device))
    return (; resources, device=Warpfit.device_key(facts(device)...))
end

# HIP spells an architecture with its features, as in gfx90a:sramecc+:xnack-.
facts(device) = (backend="hip", architecture=first(split(HIP.gcn_arch(device), ':')),
                 model=HIP.name(device), sm_count=HIP.properties(device).multiProcessorCount)

function Warpfit.compiled_loop_kernel(::AMDGPU.ROCBackend, name, f, context, arguments)
    resources = Warpfit.Resources(AMDGPU.@roc launch=false f(context, arguments...))
    return Warpfit.LoopKernel(name, resources; facts(AMDGPU.device())...,
                              warp_size=resources.wave_size)
end

Warpfit.current_device(::AMDGPU.ROCBackend) = AMDGPU.device_id()
# Earlier versions of AMDGPU.jl have no graphs.
Warpfit.is_capturing(::AMDGPU.ROCBackend) = isdefined(HIP, :is_capturing) && HIP.is_capturing()

end
