"""Records to typed rules. `load.load_rules` is the entry point, and it returns a `rules.model.RuleSet`."""
