"""
Tuned launch plans, tuned loops and the occupancy calculator of warpfit, over its C library.

Nothing is exported, since GPU packages have functions of the same names.
"""
module Warpfit

include("library.jl")
include("plans.jl")
include("calculator.jl")
include("loops.jl")

end
