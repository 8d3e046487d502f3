warpfit_unit_tests(expression USES expression)
target_compile_definitions(test_expression PRIVATE PYTHON="${Python3_EXECUTABLE}")
