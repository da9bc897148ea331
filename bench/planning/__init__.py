"""How well prose is planned."""
