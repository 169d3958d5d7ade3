opvet_module(operators USES tensor)
