warpfit_unit_tests(measure USES measure)
