"""Nodes that steer the sampler."""

NODES: tuple[type, ...] = ()
