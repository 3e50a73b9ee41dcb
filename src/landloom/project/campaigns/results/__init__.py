"""What comes out of a campaign: its ratings, its labels, and a sample's reference."""
