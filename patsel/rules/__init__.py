"""The typed form of a rule, which the front end builds and all later stages read."""
