"""Reads a function in LLVM's IR as a DAG of generic nodes, at the IR's own types."""
