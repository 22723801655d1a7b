"""Readers for the TableGen records that patterns use: types, registers, nodes and instructions."""
