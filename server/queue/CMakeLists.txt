find_package(spdlog 1.10 REQUIRED)
warpfit_module(queue USES check core protocol report spec store sweep tune PRIVATE spdlog::spdlog)
