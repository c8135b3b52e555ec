"""Finds every message, and keeps each language's `.po` files in step with them."""
