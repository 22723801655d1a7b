"""Reference implementations, drivers for outside tools, and input generators, for tests and benchmarks."""
