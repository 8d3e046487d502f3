warpfit_module(spec USES core protocol)
