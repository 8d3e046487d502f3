warpfit_module(worker_process USES api live worker backend_hip backend_opencl driver)
if(TARGET warpfit_backend_cuda)
  target_link_libraries(warpfit_worker_process PRIVATE warpfit_backend_cuda)
endif()
