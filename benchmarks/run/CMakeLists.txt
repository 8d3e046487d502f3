if(WARPFIT_CUDA_PROGRAMS)
  add_executable(run_launches launches.cu)
  target_link_libraries(run_launches PRIVATE ${CMAKE_DL_LIBS})
endif()
