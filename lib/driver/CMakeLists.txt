# Only headers are needed to build: the libraries are loaded at run time. CUDA is left out if its
# headers are missing.
warpfit_module(driver FOLDERS cuda hip opencl USES core)
if(CUDAToolkit_FOUND)
  target_include_directories(warpfit_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(warpfit_driver PRIVATE WARPFIT_WITH_CUDA)
else()
  set_source_files_properties(cuda/library.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(WARPFIT_CUPTI_INCLUDE_DIR)
  target_include_directories(warpfit_driver SYSTEM PRIVATE ${WARPFIT_CUPTI_INCLUDE_DIR})
else()
  set_source_files_properties(cuda/cupti.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
find_path(OpenCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(warpfit_driver SYSTEM PUBLIC $<BUILD_INTERFACE:${OpenCL_INCLUDE_DIR}>)
# The vendors' files use the same names for their own types and macros.
set_target_properties(warpfit_driver PROPERTIES UNITY_BUILD OFF)
