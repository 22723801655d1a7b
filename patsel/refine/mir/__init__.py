"""Proves GlobalISel's combines and node equivalences, through the one refinement check."""
