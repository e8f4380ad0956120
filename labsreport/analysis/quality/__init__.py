"""How near runs come to the best value, at their end and on the way."""
