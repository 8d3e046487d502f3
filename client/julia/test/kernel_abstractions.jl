# Needs KernelAbstractions. tests/julia/test_julia.py runs it twice, and the second run, which it
# calls `again`, must start with the workgroup size that the first one printed.
using KernelAbstractions
using Test
import Warpfit

@kernel function count_launches!(counts, sizes)
    index = @index(Global)
    counts[index] += 1
    sizes[1] = prod(@groupsize())
end

@testset "a tuned kernel" begin
    counts, sizes = zeros(Int32, 300, 70), [0]
    launch() = Warpfit.tuned(count_launches!(CPU()))(counts, sizes; ndrange=size(counts))
    launches = [(; launch()..., seen=sizes[1]) for _ in 1:100]
    @test all(==(100), counts)
    @test all(each -> prod(each.workgroupsize) == each.seen, launches)
    @test last(launches).settled
    tried = unique(each.workgroupsize for each in launches)
    @test "again" in ARGS ? length(tried) == 1 && first(launches).settled : length(tried) > 1
    println("settled on ", last(launches).workgroupsize)

    for ndrange in (5, 0, (3, 4, 5, 2))
        counts = zeros(Int32, ndrange)
        foreach(_ -> Warpfit.tuned(count_launches!(CPU()))(counts, sizes; ndrange), 1:5)
        @test all(==(5), counts)
    end
    @test_throws ArgumentError Warpfit.tuned(count_launches!(CPU(), 64))
end
