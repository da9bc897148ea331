"""Nodes for after the sampler: scoring and exporting pictures."""

from .pages import StoryBoothLoadPages, StoryBoothPages
from .score import StoryBoothConsistencyScore
from .sheet import StoryBoothSheet

NODES: tuple[type, ...] = (
    StoryBoothConsistencyScore,
    StoryBoothSheet,
    StoryBoothLoadPages,
    StoryBoothPages,
)
