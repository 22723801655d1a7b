"""Results as text, JSON and dot."""
