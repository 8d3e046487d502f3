warpfit_module(profile USES binary core occupancy protocol)
# For the one header that it shares with the injected library.
target_include_directories(warpfit_profile PRIVATE ../inject)
