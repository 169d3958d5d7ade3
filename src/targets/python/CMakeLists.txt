opvet_module(python_target USES targets inputs operators)
