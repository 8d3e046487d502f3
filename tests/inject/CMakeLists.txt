if(NOT TARGET warpfit_inject)
  return()
endif()
# The injected library shows one symbol, so its parts are compiled into the test.
warpfit_unit_tests(inject PRIVATE Threads::Threads warpfit_driver warpfit_substitute)
target_sources(test_inject PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/inject/replay/call_gate.cpp
  ${PROJECT_SOURCE_DIR}/lib/inject/run/allocations.cpp
  ${PROJECT_SOURCE_DIR}/lib/inject/run/parameter_buffer.cpp
  ${PROJECT_SOURCE_DIR}/lib/inject/run/pointer_checks.cpp)
target_include_directories(test_inject PRIVATE ${PROJECT_SOURCE_DIR}/lib/inject)
target_include_directories(test_inject SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
