"""The SelectionDAG, its reader, and the code that is selected for it.

All but `read` use the standard library alone, since a generated Python matcher embeds them.
"""
