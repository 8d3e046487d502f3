warpfit_module(optimize USES binary ptx)
