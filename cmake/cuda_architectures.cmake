# Sets `result` to the architectures for which to build the examples, benchmarks and GPU tests.
#
# A driver refuses PTX from a later toolkit than its own, so each of this machine's GPUs gets machine
# code, if a toolkit of this major release can build it.
function(warpfit_cuda_architectures result major)
  set(architectures 75-virtual 90-real)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]\n" capabilities "${listed}")
  foreach(capability IN LISTS capabilities)
    string(REGEX REPLACE "[.\n]" "" number "${capability}")
    if(number GREATER_EQUAL 75 OR major LESS 13)
      list(APPEND architectures ${number}-real)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()
