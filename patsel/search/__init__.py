"""Runs the matcher on symbolic DAGs, to find where a rule matches or wins."""
