warpfit_module(baseline USES core protocol)
