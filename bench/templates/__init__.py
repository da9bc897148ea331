"""Writes the templates in workflows/ from the nodes' own schemas, so the two cannot drift apart."""
