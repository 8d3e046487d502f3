# warpfit_module(NAME [FOLDERS folder...] [USES module...] [PUBLIC library...] [PRIVATE library...])
#
# Makes the static library warpfit_NAME of the .cpp files in the current folder and its FOLDERS. Its
# headers are included as "NAME/file.hpp", and only by targets that name it in USES: each module has
# an include folder of its own, so that a wrong-way dependency fails to compile.
function(warpfit_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES;PUBLIC;PRIVATE")
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  set(include_folder ${warpfit_BINARY_DIR}/modules/${name})
  file(MAKE_DIRECTORY ${include_folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_folder}/${name} SYMBOLIC)
  if(NOT sources)
    set(sources ${warpfit_BINARY_DIR}/modules/empty.cpp)
    file(CONFIGURE OUTPUT ${sources} CONTENT "")
  endif()
  list(TRANSFORM arg_USES PREPEND warpfit_)
  add_library(warpfit_${name} STATIC ${sources})
  target_include_directories(warpfit_${name} PUBLIC $<BUILD_INTERFACE:${include_folder}>)
  target_link_libraries(warpfit_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_compile_features(warpfit_${name} PUBLIC cxx_std_20)
  set_property(GLOBAL APPEND PROPERTY WARPFIT_MODULES warpfit_${name})
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(warpfit_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
