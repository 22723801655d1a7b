"""An interpreter of the pseudocode in AMD's ISA manuals. It imports nothing from patsel, on purpose."""
