warpfit_module(draft USES compile formats)
