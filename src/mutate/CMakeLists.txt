opvet_module(mutate USES explore)
