if(NOT CUDAToolkit_FOUND)
  message(STATUS "CUDA's toolkit was not found: building without the CUDA back end")
  return()
endif()
warpfit_module(backend_cuda USES backend backend_gpu)
target_include_directories(warpfit_backend_cuda SYSTEM
                           PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WARPFIT_CUPTI_INCLUDE_DIR})
target_compile_definitions(warpfit_backend_cuda INTERFACE WARPFIT_HAS_CUDA_BACKEND)
# Its files define the same macros, each for its own library.
set_target_properties(warpfit_backend_cuda PROPERTIES UNITY_BUILD OFF)
