add_library(cupti_holder MODULE cupti_holder.c)
set_target_properties(cupti_holder PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(cupti_holder PRIVATE ${CMAKE_DL_LIBS})

add_library(stand_in_opencl MODULE stand_ins/opencl_driver.c)
target_include_directories(stand_in_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
set_target_properties(stand_in_opencl PROPERTIES C_VISIBILITY_PRESET default)
if(CUDAToolkit_FOUND)
  add_library(stand_in_cuda MODULE stand_ins/cuda_driver.c)
  target_include_directories(stand_in_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(stand_in_cuda PROPERTIES C_VISIBILITY_PRESET default)
endif()

warpfit_unit_tests(backend USES driver measure)
