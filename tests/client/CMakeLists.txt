warpfit_unit_tests(client USES plans PRIVATE warpfit::client)
target_compile_definitions(test_client PRIVATE WARPFIT_BUILD="${PROJECT_BINARY_DIR}")

add_executable(client_opencl_application applications/opencl_application.cpp)
target_link_libraries(client_opencl_application PRIVATE warpfit::client warpfit_driver)

if(WARPFIT_CUDA_PROGRAMS)
  add_executable(client_cuda_application applications/cuda_application.cu)
  target_link_libraries(client_cuda_application PRIVATE warpfit::client_static)
endif()
