"""Finding classes in imagery without labels, and naming them afterwards."""
