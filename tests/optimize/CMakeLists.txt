if(WARPFIT_CUDA_PROGRAMS)
  foreach(program demanding_program unmodified_program)
    add_executable(${program} ${program}.cu)
    target_link_libraries(${program} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  endforeach()
endif()

if(TARGET warpfit_inject)
  # One library under both names, in a folder that only the tests of optimize put on the search path.
  add_library(stand_in_driver MODULE stand_in/cupti.cpp stand_in/driver.cpp stand_in/graphs.cpp
              stand_in/kernels.cpp stand_in/modules.cpp)
  set_target_properties(stand_in_driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_in/lib)
  add_custom_command(TARGET stand_in_driver POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 libcupti.so.13
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/stand_in/lib)
  add_library(static_tls MODULE static_tls.cpp)
  target_compile_options(static_tls PRIVATE -fno-sanitize=all)
  set_target_properties(static_tls PROPERTIES LINK_OPTIONS "")
  add_executable(stand_in_program stand_in/program.cpp)
  target_link_libraries(stand_in_program PRIVATE warpfit_driver)
  foreach(target stand_in_driver stand_in_program)
    target_compile_options(${target} PRIVATE -O0)
    target_include_directories(${target} SYSTEM
                               PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${WARPFIT_CUPTI_INCLUDE_DIR})
  endforeach()
endif()
