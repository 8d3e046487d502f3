warpfit_module(plans USES store select substitute)
