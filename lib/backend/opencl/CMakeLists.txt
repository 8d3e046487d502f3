warpfit_module(backend_opencl USES backend driver)
