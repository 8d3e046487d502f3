warpfit_module(tune USES compile core spec search occupancy measure worker)
