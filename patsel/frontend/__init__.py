"""Builds typed rules from records. `load.load_rules` is the entry point, and returns a `RuleSet`."""
