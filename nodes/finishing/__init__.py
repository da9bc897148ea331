"""Nodes for after the sampler: scoring and exporting pictures."""

NODES: tuple[type, ...] = ()
