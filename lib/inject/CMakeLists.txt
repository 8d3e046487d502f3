if(NOT TARGET warpfit_backend_cuda)
  return()
endif()
add_subdirectory(run)

# The rest is loaded into users' programs, which may have any C++ library, and have no sanitizer's.
set_property(DIRECTORY PROPERTY LINK_OPTIONS "")
add_compile_options(-fno-sanitize=all)

# What libwarpfit_inject.so shares with libwarpfit_run.so. It does not use CUPTI.
file(GLOB sources CONFIGURE_DEPENDS replay/*.cpp)
add_library(warpfit_inject_replay OBJECT ${sources})
target_include_directories(warpfit_inject_replay PUBLIC . PRIVATE ..)
target_include_directories(warpfit_inject_replay SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# It shows one symbol, and links no other module: the few sources that load the driver and CUPTI are
# compiled into it.
file(GLOB sources CONFIGURE_DEPENDS capture/*.cpp hold/*.cpp hooks/*.cpp profile/*.cpp watch/*.cpp)
add_library(warpfit_inject MODULE ${sources}
  ../base/shared_library.cpp ../driver/cuda/cupti.cpp ../driver/cuda/library.cpp)
target_include_directories(warpfit_inject PRIVATE ..)
target_include_directories(warpfit_inject SYSTEM PRIVATE ${WARPFIT_CUPTI_INCLUDE_DIR})
target_link_libraries(warpfit_inject PRIVATE warpfit_inject_replay Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(warpfit_inject PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete)
# Each task names its callbacks alike.
set_target_properties(warpfit_inject PROPERTIES UNITY_BUILD OFF)

add_library(warpfit_audit MODULE audit/audit.cpp audit/handlers.cpp run/launch_calls.cpp)
# It uses only the inline parts of the headers that it shares with libwarpfit_run.so.
target_include_directories(warpfit_audit PRIVATE .
  $<TARGET_PROPERTY:warpfit_substitute,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(warpfit_audit SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# A launch costs by its amount of code, and moving integers into vectors makes more of that.
target_compile_options(warpfit_audit PRIVATE -fno-exceptions -fno-tree-vectorize)
target_link_libraries(warpfit_audit PRIVATE ${CMAKE_DL_LIBS})
target_link_options(warpfit_audit PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/audit/exports.map,--as-needed,--gc-sections)

add_dependencies(warpfit_inject warpfit_audit warpfit_run)
install(TARGETS warpfit_inject warpfit_audit DESTINATION ${CMAKE_INSTALL_LIBDIR})
