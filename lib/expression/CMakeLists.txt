warpfit_module(expression USES base)
