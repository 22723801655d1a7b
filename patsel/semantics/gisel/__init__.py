"""GlobalISel's generic opcodes: their types, and their meanings in terms of the nodes' meanings."""
