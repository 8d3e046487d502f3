find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
warpfit_module(base PUBLIC fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(warpfit_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPFIT_VERSION="${PROJECT_VERSION}")
