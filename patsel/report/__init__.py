"""Results as text, JSON, SARIF, JUnit, HTML and drawings."""
