"""Finds the forms of a ComplexPattern by executing its C++ on a DAG that takes shape as the code inspects it.

`explore` runs the function once for each path, `open_dag` answers its questions, and `assemble` turns the
paths that return true into the forms of `model`.
"""
