find_package(CLI11 2.1 REQUIRED)

# Commands register themselves, so their files are part of the program and not of a library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpfit ${sources})
target_include_directories(warpfit PRIVATE .)
target_link_libraries(warpfit PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
install(TARGETS warpfit)

target_compile_definitions(warpfit PRIVATE
  WARPFIT_LIBRARIES_FROM_PROGRAMS="${WARPFIT_LIBRARIES_FROM_PROGRAMS}")
if(TARGET warpfit_inject)
  add_dependencies(warpfit warpfit_inject)
endif()
