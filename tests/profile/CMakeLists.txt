if(WARPFIT_CUDA_PROGRAMS)
  add_executable(plain_program plain_program.cu module_variables.cu)
  target_link_libraries(plain_program PRIVATE Threads::Threads)
  set_target_properties(plain_program PROPERTIES UNITY_BUILD OFF)  # Each file is a module.
endif()

add_library(address_holder MODULE address_holder.c)
set_target_properties(address_holder PROPERTIES C_VISIBILITY_PRESET default)
