# The client runs inside users' programs, so both of its libraries show only the warpfit_ functions
# and carry their own fmt and, where the compiler has a static one, their own C++ library. A program
# may then use any compiler, and any version of the libraries that we use.
set(modules select driver transport protocol occupancy core expression base)
list(TRANSFORM modules PREPEND warpfit_)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/*/*.cpp)
add_library(warpfit_client_objects OBJECT ${sources})
target_include_directories(warpfit_client_objects PUBLIC include src)
target_link_libraries(warpfit_client_objects PUBLIC ${modules})
set_source_files_properties(src/private_fmt.cpp PROPERTIES COMPILE_OPTIONS -fno-inline)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE)
# A compiled httplib uses the system's C++ library, and the client exchanges objects with it.
if(WARPFIT_SANITIZE OR HTTPLIB_IS_COMPILED OR NOT EXISTS ${cxx_library})
  set(cxx_library "")
endif()
list(TRANSFORM modules REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
# objcopy cannot hide a "unique" symbol, such as an inline variable, until it has been made weak.
# References to httplib stay strong, or linking with --as-needed would drop a compiled one.
add_custom_command(OUTPUT sealed.o COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o sealed.o
          $<TARGET_OBJECTS:warpfit_client_objects> --start-group ${archives} ${cxx_library} --end-group
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=!_ZN7httplib* --weaken-symbol=_Z* sealed.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=warpfit_* sealed.o
  DEPENDS warpfit_client_objects $<TARGET_OBJECTS:warpfit_client_objects> ${modules})
add_custom_target(warpfit_client_sealed DEPENDS sealed.o)

find_package(OpenSSL 3 REQUIRED)
add_library(warpfit_client SHARED sealed.o)
add_library(warpfit_client_static STATIC sealed.o)
foreach(name client client_static)
  add_library(warpfit::${name} ALIAS warpfit_${name})
  add_dependencies(warpfit_${name} warpfit_client_sealed)
  set_target_properties(warpfit_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME warpfit_client LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(warpfit_${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(warpfit_${name} INTERFACE cxx_std_17)
  target_link_libraries(warpfit_${name} PRIVATE
    $<BUILD_INTERFACE:OpenSSL::SSL> $<INSTALL_INTERFACE:warpfit::openssl> pthread m ${CMAKE_DL_LIBS}
    $<$<BOOL:${HTTPLIB_IS_COMPILED}>:httplib::httplib>)
endforeach()
# nodelete: a fork handler and thread-local messages outlive any dlclose.
target_link_options(warpfit_client PRIVATE LINKER:--as-needed,--gc-sections,-z,nodelete)
if(NOT WARPFIT_SANITIZE)
  target_link_options(warpfit_client PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(warpfit_client PROPERTIES
  VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1)

include(${PROJECT_SOURCE_DIR}/cmake/warpfit-kernel-hash.cmake)
if(NOT WARPFIT_SERVER)
  return()
endif()
add_subdirectory(occupancy)

install(TARGETS warpfit_client warpfit_client_static EXPORT warpfit-targets COMPONENT client)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT client)
