"""Runs proofs: which rules to try, worker processes, the cache and baselines."""
