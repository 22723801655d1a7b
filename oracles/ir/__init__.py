"""Random functions of LLVM's IR, and what `lli` makes of them."""
