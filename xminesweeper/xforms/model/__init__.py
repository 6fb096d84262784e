"""A model: its instances, binds and datatypes, with the clock and the random numbers."""
