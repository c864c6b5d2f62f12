"""Playing games: to train a router, to test it, and to evolve skills."""
