"""From whatever the artist typed to a plan."""

from dataclasses import replace

from .lines import one_line
from .script import Reading, read_script
from .story import StoryError


def plan_story(story: str, frame_count: int = 0, style: str = "") -> Reading:
    """`frame_count` 0 means as written. A Style line in the story wins over `style`."""
    reading = read_script(story)
    written = len(reading.plan.frames)
    if frame_count not in (0, written):
        raise StoryError(
            f"frame_count is {frame_count}, but the script has {written} frames. "
            "Set frame_count to 0 to draw the script as written."
        )
    return replace(reading, plan=replace(reading.plan, style=reading.plan.style or one_line(style)))
