"""Rule → obligation → verdict."""
