"""Calls functions in other processes, in the same way on every system.

A worker is a fresh interpreter that `subprocess` starts. `multiprocessing` and the pools built on it would
not do: without `fork` they run the caller's script again, and a worker of its own pool may start no process.
"""
