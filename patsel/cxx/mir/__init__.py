"""Models of machine IR, on which GlobalISel's C++ works.

A virtual register stands for a value of the DAG, and its instruction for that value's node. So the facts, the
search and the forms are those of SelectionDAG.
"""
