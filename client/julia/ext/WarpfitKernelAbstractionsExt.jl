module WarpfitKernelAbstractionsExt

import KernelAbstractions as KA
import Warpfit

struct TunedKernel{K<:KA.Kernel}
    kernel::K
    name::String
end

function Warpfit.tuned(kernel::KA.Kernel; name=chopprefix(string(nameof(kernel.f)), r"[cg]pu_"))
    KA.workgroupsize(kernel) <: KA.DynamicSize ||
        throw(ArgumentError("$name has a fixed workgroup size; construct it with only a back end"))
    return TunedKernel(kernel, String(name))
end

function (tuned::TunedKernel)(arguments...; ndrange)
    kernel, extents = tuned.kernel, map(Int, Tuple(ndrange))
    backend = KA.backend(kernel)
    key = (tuned.name, typeof(kernel), typeof(arguments), typeof(extents),
           Warpfit.current_device(backend))
    described = Warpfit.loop_kernel(() -> describe(tuned, arguments, extents), key)
    return Warpfit.launch_tuned(() -> KA.synchronize(backend), described, extents;
                                capturing=Warpfit.is_capturing(backend)) do workgroupsize
        kernel(arguments...; ndrange=extents, workgroupsize)
    end
end

function describe(tuned::TunedKernel, arguments, extents)
    kernel, backend = tuned.kernel, KA.backend(tuned.kernel)
    # Julia compiles a kernel anew for other types, so each has results of its own.
    name = first("$(tuned.name)($(join(map(type_name, arguments), ", ")))", 250)
    if backend isa KA.CPU
        model, cores = Sys.cpu_info()[1].model, Threads.nthreads()
        return Warpfit.LoopKernel(name; kind="cpu", model, cores, max_threads=1024)
    end
    compiled = Warpfit.compiled_loop_kernel(backend, name, kernel.f, context_of(kernel, extents), arguments)
    # Without the compiled kernel's own limit, only workgroups that any GPU takes are tried.
    return @something compiled Warpfit.LoopKernel(name; kind="gpu", cores=1, max_threads=256,
                                                  model=string(nameof(typeof(backend))))
end

"Short, and the same in every run, whichever modules are loaded."
type_name(argument) = string(nameof(typeof(argument)))
type_name(array::AbstractArray) = "$(nameof(typeof(array))){$(eltype(array)),$(ndims(array))}"

"The first argument that a back end passes to a kernel. Its type does not depend on the workgroup."
function context_of(kernel, extents)
    iterspace, _ = KA.partition(kernel, extents, map(one, extents))
    return KA.CompilerMetadata{KA.ndrange(kernel),KA.DynamicCheck}(extents, iterspace)
end

end
