add_library(cupti_holder MODULE cupti_holder.c)
set_target_properties(cupti_holder PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(cupti_holder PRIVATE ${CMAKE_DL_LIBS})
