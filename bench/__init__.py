"""The demo model and the benchmarks."""
