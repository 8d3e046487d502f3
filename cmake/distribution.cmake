# What is installed beside the program and the libraries, and the packages that CPack makes of it.
include(${CMAKE_CURRENT_LIST_DIR}/package.cmake)

set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(OUTPUT ${manual}/warpfit.1 ${manual}/warpfit.bash
  COMMAND warpfit manual ${manual} DEPENDS warpfit VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual}/warpfit.1)
add_custom_target(installable)
add_dependencies(installable manual warpfit_client warpfit_client_static warpfit_occupancy_library)
install(FILES ${manual}/warpfit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/warpfit.bash RENAME warpfit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES server/warpfit.service DESTINATION lib/systemd/user)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs kernels TYPE DOC)

if(WARPFIT_PREFIX)
  # The libraries of environment.yml come along, so that the tree works on a machine without it.
  install(CODE "
    if(POLICY CMP0207)
      cmake_policy(SET CMP0207 NEW)
    endif()
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:warpfit>
      RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX conflicting
      PRE_EXCLUDE_REGEXES [[^(ld-linux|lib(anl|c|dl|m|pthread|rt)\\.so)]])
    file(INSTALL \${needed} FOLLOW_SYMLINK_CHAIN
      DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR}/warpfit\")")
  install(CODE "
    list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES PREPEND \"\$ENV{DESTDIR}\" OUTPUT_VARIABLE files)
    execute_process(COMMAND [[${Python3_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/scripts/forget_prefix.py]]
                            [[${WARPFIT_PREFIX}]] \${files} COMMAND_ERROR_IS_FATAL ANY)"
    ALL_COMPONENTS)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The warpfit project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1, pocl-opencl-icd")
include(CPack)
