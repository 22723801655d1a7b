"""The meanings of generic nodes and instructions, and the interfaces that a target implements."""
