"""
    Resources(; registers, static_shared, max_threads, barriers, max_dynamic_shared, ...)

What a compiled kernel uses. Zero is none, or no limit. `sgprs`, `agprs` and `wave_size` are AMD's.
"""
Base.@kwdef struct Resources
    registers::Int
    static_shared::Int = 0
    max_threads::Int = 0
    barriers::Int = 0
    max_dynamic_shared::Int = 0
    sgprs::Int = 0
    agprs::Int = 0
    wave_size::Int = 0
end

function query(kept, kernel::Resources, device, sm_count, max_threads, shmem, shmem_per_thread)
    caps = filter(!iszero, (kernel.max_threads, max_threads))
    return OccupancyQuery(sizeof(OccupancyQuery), c_text(kept, device), sm_count, kernel.registers,
                          kernel.static_shared, isempty(caps) ? 0 : minimum(caps), kernel.barriers,
                          kernel.sgprs, kernel.agprs, kernel.wave_size, kernel.max_dynamic_shared,
                          shmem, shmem_per_thread)
end

text_of(bytes::Tuple) = String(UInt8[Iterators.takewhile(!iszero, bytes)...])

"""
    occupancy(resources, threads; device, shmem=0) -> (; blocks_per_sm, occupancy, limiters, reason)

How many blocks fit on one multiprocessor. `device` is an id (`"cuda:0"`), a key, a product
(`"H100"`) or an architecture (`"gfx90a"`); by default, the thread's current GPU.
"""
function occupancy(kernel::Resources, threads; device=nothing, shmem=0)
    kept, raw = String[], RawOccupancy()
    asked = query(kept, kernel, device, 0, 0, shmem, 0)
    GC.@preserve kept check(@ccall libwarpfit.warpfit_occupancy_at(
        asked::Ref{OccupancyQuery}, prod(threads)::Int64, raw::Ref{RawOccupancy})::Cint)
    limiters = Symbol.(split(text_of(raw.limiters), ','; keepempty=false))
    reason = raw.blocks_per_sm == 0 ? text_of(raw.reason) : nothing
    return (; raw.blocks_per_sm, raw.occupancy, limiters, reason)
end

"""
    launch_configuration(resources; device, sm_count, max_threads, shmem, shmem_per_thread)
        -> (; blocks, threads)

The largest block of the highest occupancy, and the fewest such blocks that fill the device, as
CUDA.jl's function of this name gives them. `threads` serves as a KernelAbstractions workgroup size.
In place of `resources`, this and `occupancy` take a compiled kernel of CUDA.jl or AMDGPU.jl.
"""
function launch_configuration(kernel::Resources; device=nothing, sm_count=0, max_threads=0,
                              shmem=0, shmem_per_thread=0)
    kept, best = String[], RawOccupancy()
    asked = query(kept, kernel, device, sm_count, max_threads, shmem, shmem_per_thread)
    GC.@preserve kept check(@ccall libwarpfit.warpfit_launch_configuration(
        asked::Ref{OccupancyQuery}, best::Ref{RawOccupancy})::Cint)
    return (; best.blocks, best.threads)
end

"""
The `Resources` of a compiled kernel, and the id of the device that it is loaded on. The extensions
add methods for the kernels of CUDA.jl and AMDGPU.jl.
"""
inspect(kernel) = throw(ArgumentError(
    "a kernel is a Warpfit.Resources, or what `@cuda launch=false` or `@roc launch=false` returns, " *
    "and not a $(typeof(kernel))"))

Resources(kernel) = inspect(kernel).resources

function occupancy(kernel, threads; options...)
    (; resources, device) = inspect(kernel)
    return occupancy(resources, threads; device, options...)
end

function launch_configuration(kernel; options...)
    (; resources, device) = inspect(kernel)
    return launch_configuration(resources; device, options...)
end
