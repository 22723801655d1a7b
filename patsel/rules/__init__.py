"""Records to typed rules. `load.load_rules` is the way in, and `model` is what comes out."""
