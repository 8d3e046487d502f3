# Builds for 64-bit Arm on x86-64 Debian, with the packages that scripts/test-aarch64 lists.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CXX_COMPILER_LAUNCHER ccache base_dir=${CMAKE_SOURCE_DIR} hash_dir=false)
set(ENV{PKG_CONFIG_LIBDIR} /usr/lib/aarch64-linux-gnu/pkgconfig)
# The kernel starts qemu by itself, but CMake runs no cross-built program without an emulator.
set(CMAKE_CROSSCOMPILING_EMULATOR env)

# Of environment.yml it takes only tools and headers: CUDA's, and cpp-httplib, of which Debian 12's
# release is too old for the daemon.
set(conda $ENV{WARPFIT_PREFIX})
set(CMAKE_IGNORE_PREFIX_PATH ${conda})
set(Python3_EXECUTABLE ${conda}/bin/python CACHE FILEPATH "")
set(CUDAToolkit_ROOT ${conda})
set(borrowed ${CMAKE_BINARY_DIR}/borrowed)
file(COPY ${conda}/include/httplib.h ${conda}/lib/cmake/httplib/httplibConfigVersion.cmake
     DESTINATION ${borrowed})
file(CONFIGURE OUTPUT ${borrowed}/httplibConfig.cmake @ONLY CONTENT [[
if(NOT TARGET httplib::httplib)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE ${CMAKE_CURRENT_LIST_DIR})
  target_compile_definitions(httplib::httplib INTERFACE CPPHTTPLIB_OPENSSL_SUPPORT)
  target_link_libraries(httplib::httplib INTERFACE ssl crypto)
endif()]])
list(APPEND CMAKE_PREFIX_PATH ${borrowed})
