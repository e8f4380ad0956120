"""How long a search will take, from pilot runs on the spot."""
