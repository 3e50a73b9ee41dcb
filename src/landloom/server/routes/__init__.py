"""The JSON routes, all under /api. Arrays with a value for each patch travel as plain bytes."""
