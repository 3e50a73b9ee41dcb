"""The verbs: they join the method packages, and read and write files."""
