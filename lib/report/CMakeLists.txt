warpfit_module(report USES core protocol select spec store)
