warpfit_unit_tests(baseline USES baseline)
