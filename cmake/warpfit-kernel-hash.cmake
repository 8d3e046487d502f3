# warpfit_embed_hash(TARGET SPEC...)
#
# Gives TARGET the header <warpfit/hashes.h>, which defines WARPFIT_HASH_<NAME> for each spec. It is
# brought up to date at every build, and rewritten only when a hash has changed. A later call for the
# same target adds its specs to that header.
function(warpfit_embed_hash target)
  if(TARGET warpfit)
    set(program warpfit)
  elseif(WARPFIT_PROGRAM)
    set(program ${WARPFIT_PROGRAM})
  else()
    message(FATAL_ERROR "warpfit_embed_hash needs the warpfit program: set WARPFIT_PROGRAM.")
  endif()
  foreach(spec IN LISTS ARGN)
    if(NOT spec MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH spec)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY WARPFIT_SPECS ${spec})
  endforeach()
  if(TARGET ${target}_warpfit_hashes)
    return()
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-warpfit)
  add_custom_target(${target}_warpfit_hashes
    COMMAND ${program} hash "$<TARGET_PROPERTY:${target},WARPFIT_SPECS>"
            --header ${folder}/warpfit/hashes.h
    BYPRODUCTS ${folder}/warpfit/hashes.h WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(${target} ${target}_warpfit_hashes)
  # A system header is not hashed, so a kernel's own source may include this one.
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
