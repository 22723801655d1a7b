"""The one solver interface. No other package imports Z3."""
