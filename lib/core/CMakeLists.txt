warpfit_module(core USES base expression)
