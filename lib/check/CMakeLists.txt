warpfit_module(check USES compile core measure occupancy search spec tune worker)
