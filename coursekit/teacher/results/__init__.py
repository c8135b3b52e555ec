"""The results folder: what is kept of each submission, of its grading and of the marks."""
