warpfit_unit_tests(plans USES plans driver)
