# The injected library shows one symbol, so its parts are compiled into the test.
warpfit_unit_tests(inject PRIVATE Threads::Threads)
target_sources(test_inject PRIVATE ${PROJECT_SOURCE_DIR}/lib/inject/replay/call_gate.cpp)
target_include_directories(test_inject PRIVATE ${PROJECT_SOURCE_DIR}/lib/inject)
