if(WARPFIT_CUDA_PROGRAMS)
  add_executable(run_launches launches.cu)
endif()
