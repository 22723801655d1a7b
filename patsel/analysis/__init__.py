"""What needs both the prover and the matcher."""
