warpfit_unit_tests(compile USES compile real_workers)
