warpfit_module(live USES backend measure profile protocol ptx spec)
# For wire.hpp, which it shares with the injected library.
target_include_directories(warpfit_live PUBLIC ${PROJECT_SOURCE_DIR}/lib/inject)
