warpfit_unit_tests(worker USES real_workers)
