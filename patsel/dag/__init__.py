"""The SelectionDAG, its readers, and the code that is selected for it.

All but `read`, `inputs`, `dump*` and `expression*` use the standard library alone, since a generated
Python matcher embeds them.
"""
