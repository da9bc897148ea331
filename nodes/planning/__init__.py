"""Nodes from a story to a plan."""

NODES: tuple[type, ...] = ()
