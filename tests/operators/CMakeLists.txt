opvet_test(operators opvet_operators)
