"""Runs instructions under qemu-user, and compares what they do with their `Meaning<>` records."""
