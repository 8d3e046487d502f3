# An application of its own, built against the installed package.
cmake_minimum_required(VERSION 3.25)
project(application C CXX)
find_package(warpfit REQUIRED)

add_executable(in_c application.c)
target_link_libraries(in_c PRIVATE warpfit::client_static)
warpfit_embed_hash(in_c weigh)
warpfit_embed_hash(in_c handshake)

add_executable(in_cxx application.cpp)
target_link_libraries(in_cxx PRIVATE warpfit::client)
set_target_properties(in_cxx PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(in_cxx PRIVATE -Wall -Wextra -Wpedantic -Werror)
