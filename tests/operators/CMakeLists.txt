opvet_test(operators opvet_operators)

# For tests/e2e/test_formulas.py.
add_executable(formula_values formula_values.cpp)
target_link_libraries(formula_values PRIVATE opvet_operators)
opvet_use_common_headers(formula_values)
