"""The text that LLVM prints for a SelectionDAG, as a notation for DAGs."""
