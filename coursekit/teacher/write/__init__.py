"""Starting a master of one's own."""
