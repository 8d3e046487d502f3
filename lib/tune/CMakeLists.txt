warpfit_module(tune FOLDERS searching confirming running
  USES compile core spec search occupancy measure worker)
