warpfit_unit_tests(transport USES transport base)
