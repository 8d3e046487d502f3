warpfit_module(optimize USES binary live measure profile ptx sweep)
