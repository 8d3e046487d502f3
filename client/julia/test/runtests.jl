# WARPFIT_TEST_DEVICE names a device on which the daemon has tuned the kernel of
# tests/support/bindings.py, and WARPFIT_TEST_BX its winner. tests/julia/test_julia.py sets them.
using Test
import Warpfit
using Warpfit: Client, Kernel, Resources, WarpfitError
using Warpfit: config, explain, launch_configuration, occupancy, plan, wait_ready

@testset "the calculator" begin
    lean, heavy = Resources(registers=32), Resources(registers=72)
    @test launch_configuration(lean; device="H100") == (blocks=264, threads=1024)
    @test launch_configuration(heavy; device="H100").threads == 896
    @test launch_configuration(lean; device="sm_90", sm_count=10, max_threads=300).blocks == 80
    @test launch_configuration(lean; device="H100", shmem_per_thread=96).threads == 512
    @test launch_configuration(Resources(registers=128); device="gfx90a", sm_count=110).blocks == 110

    opted_in = Resources(registers=32, max_dynamic_shared=65536)
    @test occupancy(opted_in, (16, 16); device="sm_90", shmem=65536) ==
          (blocks_per_sm=3, occupancy=0.375, limiters=[:shared_memory], reason=nothing)
    @test occursin("896", occupancy(heavy, 1024; device="sm_90").reason)

    @test_throws ArgumentError launch_configuration(lean; device="sm_9000")
    @test_throws ArgumentError launch_configuration(lean; device="H100", shmem=-1)
    @test_throws WarpfitError launch_configuration(lean; device="H100", shmem=10^6)
end

@testset "the loop tuner" begin
    kernel = Warpfit.LoopKernel("slow when large"; kind="cpu", model="A (test)", cores=1, max_threads=1024)
    tried = Int[]
    launch((threads,)) = (push!(tried, threads); threads > 128 && Libc.systemsleep(0.02))
    run(launch; options...) = Warpfit.launch_tuned(launch, () -> nothing, kernel, (10^6,); options...)

    @test all(run(launch; capturing=true).workgroupsize == (1024,) for _ in 1:3)
    run(launch)
    @test_throws DomainError run(_ -> sqrt(-1))
    last_launch = last([run(launch) for _ in 1:100])
    @test last_launch.settled && last_launch.workgroupsize[1] == last(tried) <= 128
    @test length(tried) == 104

    @test_throws ArgumentError launch_configuration(sin)
end

@testset "plans from a daemon" begin
    if !haskey(ENV, "WARPFIT_TEST_DEVICE")
        @test_skip "needs the daemon that tests/julia/test_julia.py starts"
    else
        device, bx = ENV["WARPFIT_TEST_DEVICE"], parse(Int, ENV["WARPFIT_TEST_BX"])
        client = Client()
        fill = Kernel(client, "fill", (:ny, :nx); defines=(ROWS=2,), device)
        @test wait_ready(client; timeout=60)

        tuned = plan(fill, 64, 256)
        @test (tuned.match, tuned.grid, tuned.block) == (:exact, (256 ÷ bx, 32, 1), (bx, 1, 1))
        @test config(tuned) ==
              Dict(:bx => bx, :note => "a,b=c", :weight => 0.5, :ROWS => 2, :ELEMENT => "float")
        @test plan(fill, Int32(100), 300).match == :nearest
        @test plan(fill, 100000, 256) === nothing
        @test occursin("ny < 100000", explain(fill, 100000, 256))
        @test_throws ArgumentError plan(fill, 64)
        @test plan(Kernel(client, "absent", :n; device), 5) === nothing

        close(client)
        @test_throws ArgumentError plan(fill, 64, 256)
        @test_throws ArgumentError config(tuned)
    end
end
