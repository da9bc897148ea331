"""Text stays off the page only if the model says so twice, and can tell a note from a story.

Any sentence number fits the schema, so code cannot see that an aside is wrong. The second question
therefore mixes the artist's lines with lines whose answers are known.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

from ..llm.chat import choice, record
from .asking import Asker, FailedTwiceError
from .examples import KNOWN_NOTES, KNOWN_STORY, NOTES
from .sentences import Sentence, clipped

_AT_ONCE = 12


def confirmed(story: Sequence[Sentence], asker: Asker) -> list[Sentence]:
    """The sentences, with only those asides that stand. One in [brackets] needs no second word."""
    doubtful = {
        at: _quoted(story, at)
        for at, sentence in enumerate(story)
        if sentence.is_aside and not re.fullmatch(r"\[[^\[\]]*\]", sentence.text)
    }
    quoted, notes = list(dict.fromkeys(doubtful.values())), set[str]()
    for start in range(0, len(quoted), _AT_ONCE):
        found = notes_among(quoted[start : start + _AT_ONCE], asker)
        if found is None:
            fault = "the LLM cannot tell a note from a story, so only one in [square brackets]"
            asker.mended("the notes", f"{fault} is left unprinted. Check the captions")
            notes.clear()
            break
        notes |= found
    return [
        replace(sentence, is_aside=doubtful[at] in notes) if at in doubtful else sentence
        for at, sentence in enumerate(story)
    ]


def notes_among(quoted: Sequence[str], asker: Asker) -> set[str] | None:
    """None if the model is wrong about a known line. It gets no second try, which could be luck."""
    items = sorted({*quoted, *KNOWN_NOTES, *KNOWN_STORY}, key=lambda item: crc32(item.encode()))
    text = "\n".join(f"{n}. {item}" for n, item in enumerate(items, 1))
    schema = record(**{str(n): choice("story", "note") for n in range(1, len(items) + 1)})
    try:
        verdicts = asker.ask(NOTES, text, schema, "the notes", lambda answer, _: answer.values())
    except FailedTwiceError:
        return None
    notes = {item for item, verdict in zip(items, verdicts, strict=True) if verdict == "note"}
    return notes if notes >= {*KNOWN_NOTES} and notes.isdisjoint(KNOWN_STORY) else None


def _quoted(story: Sequence[Sentence], at: int) -> str:
    """The sentence in ⟦ ⟧, between its neighbours. A slash is a line break."""
    pieces = list[str]()
    for near in range(max(0, at - 1), min(len(story), at + 2)):
        text = "> " * story[near].is_set_off + clipped(story[near].text, 240 if near == at else 90)
        pieces += ["/"] if pieces and "\n" in story[near].lead else []
        pieces.append(f"⟦{text}⟧" if near == at else text)
    return " ".join(pieces)
