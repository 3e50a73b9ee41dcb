"""How a campaign is going, for its organiser."""
