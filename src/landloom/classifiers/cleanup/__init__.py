"""Work on finished maps: filters, patches, outlines, other legends and change."""
