find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_library(warpfit_testing STATIC support/places.cpp)
target_include_directories(warpfit_testing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(warpfit_testing PUBLIC GTest::gmock GTest::gtest_main)

add_custom_target(unit_tests)

# warpfit_unit_tests(NAME [USES module...] [PRIVATE library...])
# Makes the GoogleTest program test_NAME of the current folder's .cpp files.
function(warpfit_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(TRANSFORM arg_USES PREPEND warpfit_)
  add_executable(test_${name} ${sources})
  add_dependencies(unit_tests test_${name})
  # Optimizing a test takes longer than running it.
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE warpfit_testing ${arg_USES} ${arg_PRIVATE})
  add_test(NAME unit/${name} COMMAND test_${name} --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# For unit tests that start the built program as their worker; see support/real_workers.hpp.
add_library(warpfit_real_workers STATIC support/real_workers.cpp)
target_link_libraries(warpfit_real_workers PUBLIC warpfit_testing warpfit_worker)
target_compile_definitions(warpfit_real_workers PRIVATE WARPFIT_PROGRAM="$<TARGET_FILE:warpfit>")
add_dependencies(warpfit_real_workers warpfit)

warpfit_add_folders()

# Tests build these as projects of their own; this target only gives clang-tidy their flags.
add_library(outside_programs OBJECT EXCLUDE_FROM_ALL client/package/application.cpp
            fixtures/calculator/consumer/consumer.cpp packaging/application/application.cpp)
target_link_libraries(outside_programs PRIVATE warpfit::client warpfit::occupancy)
set_target_properties(outside_programs PROPERTIES UNITY_BUILD OFF)

# Tests of the built program, with real processes and sockets: one CTest entry for each file.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND Python3::Interpreter -m pytest -q tests/${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${script} PROPERTIES ENVIRONMENT
    "WARPFIT_BUILD=${PROJECT_BINARY_DIR};WARPFIT_SANITIZE=${WARPFIT_SANITIZE}")
endforeach()
