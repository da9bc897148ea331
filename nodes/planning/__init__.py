"""Nodes from a story to a plan."""

from .local_llm import StoryBoothLocalLLM
from .planner import StoryBoothPlanner
from .server_llm import StoryBoothServerLLM

NODES: tuple[type, ...] = (StoryBoothPlanner, StoryBoothLocalLLM, StoryBoothServerLLM)
