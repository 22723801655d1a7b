"""Translation validation of patsel's own output: a decision tree, or the code selected for a DAG."""
