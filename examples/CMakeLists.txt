# Outside this tree, find_package(warpfit) gives the same warpfit::client.
find_package(OpenCL REQUIRED)
add_executable(example_opencl opencl_application.cpp)
target_link_libraries(example_opencl PRIVATE warpfit::client OpenCL::OpenCL)

if(WARPFIT_CUDA_PROGRAMS)
  add_executable(example_cuda cuda_application.cu)
  target_link_libraries(example_cuda PRIVATE warpfit::client)
  add_executable(example_heat heat.cu)
endif()
