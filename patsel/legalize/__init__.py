"""Rewrites a DAG of any types into nodes that the rules select. Each rewrite is proved where it is used."""
