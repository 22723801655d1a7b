"""Mutants of what a rule says about the machine, and the outside oracles that judge them."""
