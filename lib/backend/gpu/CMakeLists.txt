warpfit_module(backend_gpu USES backend binary driver)
