"""The pack's own socket types."""

from comfy_api.latest import io

CATEGORY = "StoryBooth"

PlanSocket = io.Custom("STORYBOOTH_PLAN")
LayoutSocket = io.Custom("STORYBOOTH_LAYOUT")
LlmSocket = io.Custom("STORYBOOTH_LLM")
