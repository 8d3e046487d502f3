warpfit_module(calculator_local USES calculator compile spec worker)
