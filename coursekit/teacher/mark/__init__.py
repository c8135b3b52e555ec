"""Marking the written answers."""
