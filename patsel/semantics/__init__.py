"""What generic nodes and instructions mean, and the protocol that a target fulfils."""
