"""Finds the forms of a ComplexPattern by executing its C++ on a DAG that takes shape as the code inspects it.

`explore` runs the function once for each path, `open_dag` answers its questions, `draft` writes each
path that returns true as the forms of `model`, and `assemble` joins those.
"""
