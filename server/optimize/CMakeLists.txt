warpfit_module(optimize USES binary live measure profile ptx select substitute sweep)
