warpfit_module(compile USES measure spec worker)
