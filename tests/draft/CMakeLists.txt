warpfit_unit_tests(draft USES draft)
