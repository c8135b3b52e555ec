"""Runs a rebuilt notebook in a confined process of its own, for `progress` and `grade` alike."""
