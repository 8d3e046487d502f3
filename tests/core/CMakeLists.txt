warpfit_unit_tests(core USES core)
