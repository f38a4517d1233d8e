"""What the passes know about a function. Nothing here depends on a mode."""
