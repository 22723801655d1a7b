"""Runs BPF programs on patsel's evaluation of the packaged meanings."""
