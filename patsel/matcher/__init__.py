"""Rules as decision trees, and selection with them.

`adapter`, `vertex`, `tables`, `graph`, `emitter` and `selector` are the runtime. They use the standard
library alone, since a generated Python matcher embeds them.
"""

from patsel.matcher.matcher import CannotSelect, LeftOut, Matcher

__all__ = ["CannotSelect", "LeftOut", "Matcher"]
