"""The SelectionDAG, its readers, and the code that is selected for it.

The modules that `codegen.embed` lists use the standard library alone, since a generated Python matcher
embeds them.
"""
