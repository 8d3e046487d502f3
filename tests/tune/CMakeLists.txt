add_library(jumping_clock MODULE jumping_clock.c)
set_target_properties(jumping_clock PROPERTIES C_VISIBILITY_PRESET default)

warpfit_unit_tests(tune USES tune real_workers)
target_compile_definitions(test_tune PRIVATE JUMPING_CLOCK="$<TARGET_FILE:jumping_clock>")
add_dependencies(test_tune jumping_clock)
