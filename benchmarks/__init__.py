"""Scripts that time patsel or compare it with LLVM. Run each as `python -m benchmarks.NAME`."""
