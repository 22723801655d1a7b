"""`llc` and `llvm-mc` as oracles for the assembly that patsel prints."""
