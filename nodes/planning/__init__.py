"""Nodes from a story to a plan."""

from .planner import StoryBoothPlanner

NODES: tuple[type, ...] = (StoryBoothPlanner,)
