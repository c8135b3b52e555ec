"""Rebuilds a student's notebook on its lesson, and plans its run, for `progress` and `grade`."""
