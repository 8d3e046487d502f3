warpfit_module(backend_hip USES backend backend_gpu)
