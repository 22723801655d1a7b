"""Mutation testing of `verify`: ways to mutate a rule, and outside oracles that show a mutant to be wrong."""
