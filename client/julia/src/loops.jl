# The loop tuner of warpfit/loop.h. It chooses each launch's workgroup, and Julia times the launch.

"What the tuner needs to know of one kernel on one device. Its address names the kernel."
mutable struct LoopKernel
    const name::String
    const device_key::String
    const sm_count::Int
    const warp_size::Int
    const resources::Resources
end

"A device class's key, such as `cuda/sm_90/nvidia-h100-pcie/114`."
function device_key(backend, architecture, model, sm_count)
    slug = join((match.match for match in eachmatch(r"[a-z0-9._]+", lowercase(model))), '-')
    return "$backend/$architecture/$slug/$sm_count"
end

function LoopKernel(name, resources; backend, architecture, model, sm_count, warp_size)
    key = device_key(backend, architecture, model, sm_count)
    return LoopKernel(name, key, sm_count, warp_size, resources)
end

"For a device that is neither NVIDIA's nor AMD's. Keys know it by OpenCL's words, `cpu` and `gpu`."
function LoopKernel(name; kind, model, cores, max_threads)
    return LoopKernel(name, Resources(; registers=0, max_threads);
                      backend="opencl", architecture=kind, model, sm_count=cores, warp_size=32)
end

struct LoopTraits
    sm_count::Int32
    warp_size::Int32
    max_block::NTuple{3,Int32}
    max_grid::NTuple{3,Int32}
    max_threads::Int32
    registers::Int32
    static_shared_bytes::Int32
end

struct LoopRuntime
    backend::Cstring
    describe::Ptr{Cvoid}
    blocks_per_sm::Ptr{Cvoid}
    is_capturing::Ptr{Cvoid}
    record_event::Ptr{Cvoid}
    elapsed_us::Ptr{Cvoid}
    destroy_event::Ptr{Cvoid}
end

"""
The library passes `stream` to its callbacks and never looks at it, so here it is a clock: the
nanoseconds since the launch began, plus `START`. An event is a reading of that clock.
"""
struct Loop
    runtime::Ptr{LoopRuntime}
    name::Cstring
    kernel::Ptr{Cvoid}
    stream::UInt
    extents::NTuple{3,Int64}
    rank::Int32
    kind::Int32
    device::Int32
    shared_bytes::UInt32
    shared_bytes_per_thread::UInt32
end

mutable struct LoopLaunch
    grid::NTuple{3,UInt32}
    block::NTuple{3,UInt32}
    settled::Int32
    trial::Ptr{Cvoid}
    LoopLaunch() = new()
end

const CAPTURING, START = UInt(0), UInt(1)
const COVER = Int32(0)

function describe(loop::Ptr{Loop}, traits::Ptr{LoopTraits})
    (; sm_count, warp_size, resources) = unsafe_pointer_to_objref(unsafe_load(loop).kernel)::LoopKernel
    # KernelAbstractions lays workgroups and their work-items out along one axis of the device.
    block, grid = ntuple(_ -> resources.max_threads, 3), ntuple(_ -> typemax(Int32), 3)
    unsafe_store!(traits, LoopTraits(sm_count, warp_size, block, grid, resources.max_threads,
                                     resources.registers, resources.static_shared))
    return Cstring(C_NULL)
end

# Any workgroup within the kernel's limit can launch. With equal counts, the largest is tried first.
blocks_per_sm(::Ptr{Loop}, ::Int32) = Int32(1)

function elapsed_us(start::UInt, stop::UInt, time_us::Ptr{Float64})
    unsafe_store!(time_us, (stop - start) / 1000)
    return Int32(1)
end

function loop_runtime(kernel::LoopKernel)
    return LoopRuntime(pointer(kernel.device_key),
                       @cfunction(describe, Cstring, (Ptr{Loop}, Ptr{LoopTraits})),
                       @cfunction(blocks_per_sm, Int32, (Ptr{Loop}, Int32)),
                       @cfunction(clock -> Int32(clock == CAPTURING), Int32, (UInt,)),
                       @cfunction(identity, UInt, (UInt,)),
                       @cfunction(elapsed_us, Int32, (UInt, UInt, Ptr{Float64})),
                       @cfunction(event -> nothing, Cvoid, (UInt,)))
end

const LOOP_KERNELS = Dict{Any,LoopKernel}()
const LOOP_KERNELS_LOCK = ReentrantLock()

"The kernel that `make()` first returned for this key. It is never freed, nor its address reused."
loop_kernel(make, key) = @lock LOOP_KERNELS_LOCK get!(make, LOOP_KERNELS, key)

"""
Calls `launch(workgroupsize)` once. If the tuner wants that launch timed, `synchronize()` is called
before and after it. Axes past the third are not tuned.
"""
function launch_tuned(launch, synchronize, kernel::LoopKernel, ndrange::Dims{N};
                      capturing=false) where {N}
    if N == 0 || any(iszero, ndrange)
        launch(map(one, ndrange))
        return (; workgroupsize=map(one, ndrange), settled=true)
    end
    extents = ntuple(axis -> axis <= N ? ndrange[axis] : 1, 3)
    runtime, chosen = Ref(loop_runtime(kernel)), LoopLaunch()
    GC.@preserve runtime kernel begin
        loop(clock) = Loop(Base.unsafe_convert(Ptr{LoopRuntime}, runtime), pointer(kernel.name),
                           pointer_from_objref(kernel), clock, extents, min(N, 3), COVER, 0, 0, 0)
        reason = @ccall libwarpfit.warpfit_loop_begin(
            loop(capturing ? CAPTURING : START)::Ref{Loop}, chosen::Ref{LoopLaunch})::Cstring
        reason == C_NULL || throw(WarpfitError(unsafe_string(reason)))
        workgroupsize = ntuple(axis -> axis <= 3 ? Int(chosen.block[axis]) : 1, Val(N))
        if chosen.trial == C_NULL
            launch(workgroupsize)
        else
            clock, launched = START, false
            try
                synchronize()
                began = time_ns()
                launch(workgroupsize)
                synchronize()
                clock, launched = START + (time_ns() - began), true
            finally
                @ccall libwarpfit.warpfit_loop_end(
                    loop(clock)::Ref{Loop}, chosen::Ref{LoopLaunch}, launched::Int32)::Cvoid
            end
        end
    end
    return (; workgroupsize, settled=chosen.settled != 0)
end

"""
    tuned(kernel; name) -> a kernel

Wraps a KernelAbstractions kernel that has no workgroup size, and is right with any. The wrapper is
called as the kernel is, with `ndrange`. It tries workgroup sizes on the first launches, and then
keeps the fastest, also for later runs of the program. Each call returns the `workgroupsize` that it
used, and whether that has `settled`.

Results are kept by `name`, which is by default the kernel's, and by the types of the arguments.
"""
function tuned end

# The extensions of CUDA.jl and AMDGPU.jl add methods for their back ends to these three.

"The `LoopKernel` of `f(context, arguments...)` on the back end's current device, if it is known."
compiled_loop_kernel(backend, name, f, context, arguments) = nothing
"The number of the back end's current device."
current_device(backend) = 0
"Whether launches are being recorded into a graph, so that they cannot be timed."
is_capturing(backend) = false
