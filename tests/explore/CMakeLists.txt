opvet_test(explore opvet_explore)
