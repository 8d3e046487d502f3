# Loaded into users' programs, which may have any C++ library, and have no sanitizer's. It therefore
# carries its own C++ library, shows one symbol, and links no other module: the few sources that
# load the driver and CUPTI are compiled into it.
if(NOT TARGET warpfit_backend_cuda)
  return()
endif()
set_property(DIRECTORY PROPERTY LINK_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(warpfit_inject MODULE ${sources}
  ../base/shared_library.cpp ../driver/cuda/cupti.cpp ../driver/cuda/library.cpp)
target_include_directories(warpfit_inject PRIVATE . ..)
target_include_directories(warpfit_inject SYSTEM
                           PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WARPFIT_CUPTI_INCLUDE_DIR})
target_compile_options(warpfit_inject PRIVATE -fno-sanitize=all)
target_link_libraries(warpfit_inject PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(warpfit_inject PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete)
# Each task names its callbacks alike.
set_target_properties(warpfit_inject PROPERTIES UNITY_BUILD OFF)
install(TARGETS warpfit_inject DESTINATION ${CMAKE_INSTALL_LIBDIR})
