"""What an importer gives, and its ways to leave a line out."""

import re
from dataclasses import dataclass

from ...story.text import plain_marks
from ..script.grammar import Statement
from ..script.headings import DIVISION
from ..script.typed import TypedLine

TITLE = "Read as the story's title."
UNUSED = "Left out, as a title or a remark."


@dataclass(frozen=True)
class Imported:
    statements: tuple[Statement, ...]
    form: str
    prose: tuple[TypedLine, ...] = ()  # what an LLM would plan, if there is one
    lines: tuple[TypedLine, ...] = ()  # the whole text


def skipped(line: TypedLine, why: str = UNUSED) -> Statement:
    """With no `why`, for a line that only gives the text its shape, such as "Cast"."""
    return Statement("skip", line.text, line=line.number, guess=why)


def is_remark(line: TypedLine) -> bool:
    """A comment, or a division of the story."""
    return line.text.startswith(("//", "<!--")) or is_division(line)


def is_division(line: TypedLine) -> bool:
    """The start of something larger than a frame: "Chapter 2", or "Act I: The Pond"."""
    return bool(re.match(rf"{DIVISION}(?:$|:| [-–—(])", line.text))


def is_chatter(line: TypedLine) -> bool:
    """A chat assistant's closing words, or the story's."""
    openings = r"let me know|would you like|(?:i )?hope (?:this|you|that)|feel free|want me to"
    return bool(re.match(rf"(?i){openings}|if you(?:['’]d)? (?:like|want)|the end\W*$", line.text))


def is_text(text: str) -> bool:
    """Whether this could be a book's words: it ends as a sentence does."""
    return re.search(r"[.!?…\"」]$", plain_marks(text)) is not None
