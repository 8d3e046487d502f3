warpfit_module(ptx_launch USES base)
