"""Results as text, JSON, SARIF, JUnit, HTML and pictures. `formats.py` lists each command's formats."""
