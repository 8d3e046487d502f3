warpfit_unit_tests(loops PRIVATE warpfit_client_objects)

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(loop_checks_cpu applications/cpu_checks.cpp)
set_target_properties(loop_checks_cpu PROPERTIES CXX_STANDARD 17)
target_include_directories(loop_checks_cpu PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks/loops)
target_link_libraries(loop_checks_cpu PRIVATE warpfit::client OpenMP::OpenMP_CXX)

add_executable(loop_simulated_application applications/simulated_application.cpp)
target_link_libraries(loop_simulated_application PRIVATE warpfit::client)

if(WARPFIT_CUDA_PROGRAMS)
  add_executable(loop_checks_gpu applications/gpu_checks.cu)
  target_compile_options(loop_checks_gpu PRIVATE --extended-lambda)
  target_include_directories(loop_checks_gpu PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks/loops)
  target_link_libraries(loop_checks_gpu PRIVATE warpfit::client Threads::Threads)
endif()
