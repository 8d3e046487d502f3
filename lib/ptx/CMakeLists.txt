add_subdirectory(launch)
warpfit_module(ptx FOLDERS analysis rewrites USES base ptx_launch)
