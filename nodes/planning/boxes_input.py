"""The choice of who draws the boxes, which both LLM nodes offer."""

from comfy_api.latest import io

WORDS, NUMBERS = "words", "numbers"


def boxes_input() -> io.Input:
    return io.Combo.Input(
        "boxes",
        options=[WORDS, NUMBERS],
        default=WORDS,
        tooltip="words: the model says left, large or close-up, and the planner draws tidy boxes. "
        "Works with any model. numbers: the model reasons about each shot and draws the boxes "
        "itself, for freer layouts. Needs a large model.",
    )
