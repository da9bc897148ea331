"""From whatever the artist typed to a plan."""

from dataclasses import replace

from ..story.errors import Note, StoryError, grouped
from ..story.frames import Frame
from ..story.plan import MAX_FRAMES
from ..story.text import one_line
from .director.sentences import Sentence, sentences_of
from .importers.imported import Imported
from .importers.shapes import import_for_llm, import_story, reading_of
from .llm.chat import Llm, Progress
from .script.reader import Reading, read_front_matter, read_statements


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
    found = import_for_llm(story) if llm else import_story(story)
    if llm and found.prose:
        reading = _directed(story, found, frame_count, seed, llm, progress)
    else:
        reading = reading_of(found)
        _check_count(frame_count, len(reading.plan.frames))
    return with_style(reading, style)


def with_style(reading: Reading, style: str) -> Reading:
    """`style` is the widget's."""
    own, style = reading.plan.style, one_line(style)
    if not own:
        return replace(reading, plan=replace(reading.plan, style=style))
    lines = tuple(said.line for said in reading.statements if said.kind == "style")
    note = Note("The story's Style line wins over the style widget. Delete one of them.", lines)
    return replace(reading, notes=(note, *reading.notes)) if style not in ("", own) else reading


def _check_count(frame_count: int, written: int) -> None:
    if frame_count and frame_count != written:
        raise StoryError(
            f"frame_count is {frame_count}, but the script has {written} frames. "
            "Set frame_count to 0 to draw the script as written."
        )


def _directed(
    text: str, found: Imported, count: int, seed: int, llm: Llm, progress: Progress
) -> Reading:
    """Prose and screenplays are divided by the LLM. Pages with no cast keep their divisions."""
    from .director.prose import plan_prose

    paged = found.form not in ("prose", "screenplay", "lines")
    written = read_statements(found.statements, found.form).plan if paged else None
    story = list(map(_sentence, written.frames)) if written else sentences_of(found.prose, text)
    if written:
        _check_count(count, len(story))
    front = read_front_matter(found.statements)
    guessed = {said.name for said in found.statements if said.kind == "character" and said.guess}
    if all(member.name in guessed for member in front.cast):  # the artist has listed nobody
        front = replace(front, subjects=front.subjects[len(front.cast) :])
    planned = plan_prose(front, story, len(story) if written else count, seed, llm, progress)
    plan = planned.plan
    if written:
        # What a page with no cast says may be its text. Beside a cast, it says what to draw.
        is_text = not front.cast and found.form != "json"
        drawn = (frame if is_text else replace(frame, lines=()) for frame in plan.frames)
        frames = map(_with_picture, written.frames, drawn)
        plan = replace(plan, pages=written.with_frames(frames).pages)
    guesses = (s for s in found.statements if s.kind in ("skip", "title") and s.guess)
    notes = grouped(Note(said.guess, (said.line,), True) for said in guesses)
    return replace(planned, plan=plan, notes=(*planned.notes, *notes))


def _sentence(frame: Frame) -> Sentence:
    """All that a page says and shows."""
    from .director.revising import shown_in

    return Sentence(" ".join([*frame.captions, shown_in(frame)]).strip() or frame.heading, "\n\n")


def _with_picture(own: Frame, new: Frame) -> Frame:
    """The LLM's picture, with the artist's heading, shot, words and notes."""
    kept = replace(own, scene=new.scene, appearances=new.appearances, together=new.together)
    return replace(kept, shot=own.shot or new.shot, lines=own.lines or new.lines)
