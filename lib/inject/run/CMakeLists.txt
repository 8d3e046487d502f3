# Sealed as the client is: it shows one symbol, and carries its own fmt and C++ library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpfit_run MODULE ${sources} ${PROJECT_SOURCE_DIR}/client/src/private_fmt.cpp)
set_source_files_properties(${PROJECT_SOURCE_DIR}/client/src/private_fmt.cpp PROPERTIES
  COMPILE_OPTIONS -fno-inline)
target_link_libraries(warpfit_run PRIVATE
  warpfit_inject_replay warpfit_driver warpfit_select warpfit_substitute)
target_link_options(warpfit_run PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--as-needed,--gc-sections
  LINKER:-z,nodelete)
if(NOT WARPFIT_SANITIZE)
  target_link_options(warpfit_run PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
endif()
install(TARGETS warpfit_run DESTINATION ${CMAKE_INSTALL_LIBDIR})
