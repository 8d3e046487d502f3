warpfit_module(check USES baseline compile core measure occupancy search spec tune worker)
