"""From whatever the artist typed to a plan."""

from collections.abc import Sequence
from dataclasses import replace

from ..story.errors import Note, StoryError
from ..story.plan import MAX_FRAMES
from ..story.text import one_line
from .director.asides import notes_among
from .director.asking import asking
from .director.casting import kinds_in
from .director.documents import read_document
from .director.pages import plan_pages
from .director.prose import check_length, plan_prose
from .director.sentences import Sentence, sentences_of
from .importers.documents import typed_above
from .importers.prose import with_settings
from .importers.shapes import as_document, import_for_llm, import_story, reading_of
from .importers.uncast import pages_as_typed
from .llm.chat import Llm, Progress
from .script.grammar import ABOUT_STORY
from .script.reader import Reading, read_front_matter
from .script.typed import TypedLine


def plan_story(
    story: str,
    frame_count: int = 0,
    style: str = "",
    seed: int = 0,
    llm: Llm | None = None,
    progress: Progress = lambda done, total: None,
) -> Reading:
    """`frame_count` 0 means as written. A Style line in the story wins over `style`."""
    if not 0 <= frame_count <= MAX_FRAMES:
        raise StoryError(f"frame_count must be from 0 to {MAX_FRAMES}.")
    if llm and (lines := as_document(story, frame_count)):
        reading = _from_document(story, lines, frame_count, seed, llm, progress)
    else:
        reading = _planned(story, frame_count, seed, llm, progress)
    return with_style(reading, style)


def with_style(reading: Reading, style: str) -> Reading:
    """`style` is the widget's."""
    own, style = reading.plan.style, one_line(style)
    if not own:
        return replace(reading, plan=replace(reading.plan, style=style))
    lines = tuple(said.line for said in reading.statements if said.kind == "style")
    note = Note("The story's own style wins over the style widget. Delete one of them.", lines)
    return replace(reading, notes=(note, *reading.notes)) if style not in ("", own) else reading


def _check_count(frame_count: int, written: int) -> None:
    if frame_count and frame_count != written:
        raise StoryError(
            f"frame_count is {frame_count}, but the script has {written} frames. "
            "Set frame_count to 0 to draw the script as written."
        )


def _from_document(
    text: str, lines: Sequence[TypedLine], count: int, seed: int, llm: Llm, progress: Progress
) -> Reading:
    check_length(" ".join(line.text for line in lines))
    front, rest = typed_above(lines)
    with asking(llm, seed, progress) as asker:
        why = "This LLM cannot tell a note from a story, so it does not read the text line by line."
        if can_read := notes_among((), asker) is not None:
            asker.notes.append("This text has a shape of its own, so the LLM read it line by line.")
            written, notes = read_document(front, rest, asker)
            if written.frames:
                _check_count(count, len(written.frames))
                whole = [Sentence(line.text) for line in rest]
                return plan_pages(written, asker, notes, kinds_in(front), whole)
            why = "The LLM found no pages in this text, so it is read as any other."
    reading = _planned(text, count, seed, llm, progress, is_unpaged=can_read)
    return replace(reading, notes=(Note(why), *reading.notes))


def _planned(
    text: str, count: int, seed: int, llm: Llm | None, progress: Progress, is_unpaged: bool = False
) -> Reading:
    """The LLM divides prose, and a screenplay if `count` asks. Pages keep their divisions."""
    found = import_for_llm(text, is_unpaged) if llm else import_story(text)
    if not (llm and found.prose):
        reading = reading_of(found)
        _check_count(count, len(reading.plan.frames))
        return reading
    front = read_front_matter(found.statements)
    guessed = {said.name for said in found.statements if said.kind == "character" and said.guess}
    if all(member.name in guessed for member in front.cast):  # the artist has listed nobody
        front = replace(front, subjects=front.subjects[len(front.cast) :])
    guesses = [s for s in found.statements if s.kind in ("skip", *ABOUT_STORY) and s.guess]
    notes = [Note(said.guess, (said.line,), True) for said in guesses]
    if found.form == "prose" or (found.form == "screenplay" and count):
        story = sentences_of(found.prose, text)
        return with_settings(plan_prose(front, story, count, seed, llm, progress, notes))
    check_length(" ".join(line.text for line in found.prose))
    written = replace(front, pages=pages_as_typed(found, bool(front.cast)))
    _check_count(count, len(written.frames))
    with asking(llm, seed, progress) as asker:
        reading = plan_pages(written, asker, notes, kinds_in(front))
    cues = {s.guess for s in guesses if s.name.isupper() and reading.plan.names.get(s.name)}
    return replace(reading, notes=tuple(note for note in reading.notes if note.text not in cues))
