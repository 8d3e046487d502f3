warpfit_unit_tests(ptx USES ptx driver PRIVATE nlohmann_json::nlohmann_json)
target_sources(test_ptx PRIVATE simulator/arithmetic.cpp simulator/decode.cpp simulator/simulator.cpp)
