find_package(Eigen3 REQUIRED NO_MODULE)
warpfit_module(measure USES backend spec PRIVATE Eigen3::Eigen)
# Only this file needs Eigen, whose headers would slow a whole batch of a unity build.
set_source_files_properties(elements.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(READ checker.cl source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checker.cl)
file(CONFIGURE OUTPUT checker_source.inc CONTENT "R\"kernel(@source@)kernel\"" @ONLY)
target_include_directories(warpfit_measure PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
