"""Finds rules whose code the machine can't run, for `verify` and `lint` alike."""
