warpfit_module(capture USES binary core measure spec PRIVATE nlohmann_json::nlohmann_json)
