"""From what the teacher downloaded to one receipt for each student and lesson."""
