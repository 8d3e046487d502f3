cmake_minimum_required(VERSION 3.25)
project(warpfit VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Occupancy calculator and launch-config autotuner for GPU kernels")

option(WARPFIT_SERVER "Build the warpfit program, and not only the client" ${PROJECT_IS_TOP_LEVEL})
option(WARPFIT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPFIT_BENCHMARKS "Build the benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
set(WARPFIT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
# In a unity build GCC takes each source file for a header.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(WARPFIT_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${WARPFIT_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${WARPFIT_SANITIZE})
  # These checks at every member access nearly double the build's time, and a null access crashes
  # anyway. Only the modules that read values out of raw bytes keep them.
  set(reads_bytes $<IN_LIST:$<TARGET_PROPERTY:NAME>,warpfit_binary$<SEMICOLON>warpfit_measure>)
  add_compile_options(
    "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:${reads_bytes}>>:-fno-sanitize=null,alignment>")
endif()

include(GNUInstallDirs)
include(cmake/modules.cmake)
# An installed file looks first among the libraries that were installed with it.
file(RELATIVE_PATH WARPFIT_LIBRARIES_FROM_PROGRAMS /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN/${WARPFIT_LIBRARIES_FROM_PROGRAMS}/warpfit $ORIGIN/warpfit)

# Else the flag appears only at the second configuration, and everything is built again.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND AND WARPFIT_SERVER)
  find_path(WARPFIT_CUPTI_INCLUDE_DIR cupti.h REQUIRED
            HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
  # The build folder's programs find the toolkit through this link; see driver/environments.hpp.
  cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH programs)
  cmake_path(GET programs PARENT_PATH toolkit)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/environments)
  file(CREATE_LINK "${toolkit}/" ${PROJECT_BINARY_DIR}/environments/build SYMBOLIC)
endif()

# warpfit itself has no CUDA code to compile. Examples, benchmarks and GPU tests do.
set(WARPFIT_CUDA_PROGRAMS OFF)
if(WARPFIT_BENCHMARKS AND CUDAToolkit_NVCC_EXECUTABLE)
  set(WARPFIT_CUDA_PROGRAMS ON)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(cmake/cuda_architectures.cmake)
    warpfit_cuda_architectures(CMAKE_CUDA_ARCHITECTURES ${CUDAToolkit_VERSION_MAJOR})
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  enable_language(CUDA)
endif()

add_subdirectory(lib)
if(NOT WARPFIT_SERVER)
  add_subdirectory(client)
  return()
endif()
include(cmake/npm.cmake)
add_subdirectory(web)
add_subdirectory(server)
add_subdirectory(client)
include(cmake/distribution.cmake)
if(WARPFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WARPFIT_BENCHMARKS)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()
