"""The meanings of LLVM's generic (ISD) nodes."""
