"""From a table as a user made it to the standard columns. Our own data never passes through here."""
