"""Rule files: their syntax, the rule library and its diagnostics."""
