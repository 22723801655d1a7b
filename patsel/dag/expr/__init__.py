"""TableGen dags, such as `(add i32:$x, 5)`, as a notation for DAGs."""
