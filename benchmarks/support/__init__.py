"""Inputs and helpers for the benchmark scripts."""
