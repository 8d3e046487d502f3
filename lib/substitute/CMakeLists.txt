warpfit_module(substitute USES binary core protocol ptx)
