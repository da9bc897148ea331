"""Eq. 1 in two passes: the whole story, then each frame. The model decides, and code checks."""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import groupby

from ...story.errors import Note, StoryError, grouped
from ...story.frames import Frame, Line
from ...story.plan import MAX_FRAMES, Plan
from ...story.text import excerpt, one_line
from ..llm.chat import Llm, LlmError, Progress, listing, record, words
from ..script.reader import Reading
from ..script.writer import write_script
from .asking import Asker, asking
from .casting import find_subjects, kinds_in, roster
from .examples import WRITE
from .framing import plan_frame
from .paging import Beat, Pager
from .sentences import Sentence, clipped, in_clauses, joined, natural_count

MAX_PROSE = 100_000  # characters
_LONGEST_IDEA = 4000  # bytes
_AT_ONCE = 12  # pages that the model writes in one reply


def plan_prose(
    front: Plan,
    story: Sequence[Sentence],
    count: int,
    seed: int,
    llm: Llm,
    progress: Progress,
    notes: Sequence[Note],
) -> Reading:
    """`front` has what the artist typed above the story, and no pages."""
    fixed, count = count, count or min(natural_count(story), MAX_FRAMES)
    pieces = _checked(story, count)  # before any loading
    with asking(llm, seed, progress) as asker:
        asker.notes += [] if fixed else [f"frame_count is 0, so the story gets {count} frames."]
        written = _written(joined(story), front, count, asker) if len(pieces) < count else []
        plan = directed(front, [*story, *written], written or pieces, count, asker, kinds_in(front))
    return reading_from(plan, asker, notes)


def directed(
    front: Plan,
    story: Sequence[Sentence],
    pieces: Sequence[Sentence],
    count: int,
    asker: Asker,
    listed: Set[str],
) -> Plan:
    """The cast comes from `story`, and the pages are made of `pieces`."""
    frames, plan, asker.steps = list[Frame](), front, (0, count)
    try:
        plan = replace(front, subjects=find_subjects(story, front.subjects, asker, listed))
        typed = {look for subject in front.subjects for look in subject.looks}
        pager = Pager({subject.name: subject for subject in plan.subjects}, asker, typed)
        pager.divide(pieces, count)
        plan = replace(plan, subjects=tuple(pager.subjects.values()))
        for index, beat in enumerate(pager.beats):
            brief, asker.steps = _brief(pager.beats, index, asker.room), (index, count)
            frame = plan_frame(plan, beat.wearing, brief, f"frame {index + 1}", asker)
            frames.append(_with_words(frame, beat, plan, asker.notes))
    except LlmError as error:
        if not plan.subjects and not frames:
            raise
        draft = write_script(replace(plan, pages=Plan.of("", (), frames).pages))
        raise LlmError(f"{error}\n\nThe draft so far, to finish by hand:\n\n{draft}") from error
    return replace(plan, pages=Plan.of("", (), frames).pages)


def reading_from(plan: Plan, asker: Asker, others: Sequence[Note]) -> Reading:
    shown = {who.name for frame in plan.frames for who in frame.appearances}
    notes = [f"{c.name} is in the cast but in no frame." for c in plan.cast if c.name not in shown]
    notes += [] if plan.cast else ["The LLM found no characters, so every frame is scenery."]
    return Reading(plan, grouped([*map(Note, [*asker.notes, *notes]), *others]), "llm")


def check_length(text: str) -> None:
    if len(text) > MAX_PROSE:
        raise StoryError(
            f"The story has {len(text):,} characters for the LLM, and the limit is {MAX_PROSE:,}. "
            "Plan a chapter at a time."
        )


def _checked(story: Sequence[Sentence], count: int) -> list[Sentence]:
    text, pieces = joined(story), in_clauses(story, count)
    check_length(text)
    if len(pieces) < count and len(text.encode()) > _LONGEST_IDEA:
        raise StoryError(
            f"The story has words for {len(pieces)} frames at most. Lower frame_count."
        )
    return pieces


def _written(idea: str, front: Plan, count: int, asker: Asker) -> list[Sentence]:
    pages = list[str]()
    while wanted := min(_AT_ONCE, count - len(pages)):
        span = f"{len(pages) + 1} to {len(pages) + wanted}"
        text = f"Known:\n{roster(front.subjects, asker.room)}\n\nStory: {idea}\n\n"
        text += f"So far: {' '.join(pages[-6:])}\n\n" * bool(pages)
        schema = record(pages=listing(words(200), wanted, wanted))
        text += f"Write pages {span} of {count}."
        pages += asker.ask(WRITE, text, schema, f"frames {span}", lambda reply, _: reply["pages"])
    asker.notes.append(f"The story is too short for {count} frames, so the LLM wrote the captions.")
    return [Sentence(page or "…") for page in pages]


def _brief(beats: Sequence[Beat], index: int, room: int) -> str:
    """The pictures around a page come from the whole-story pass, which saw them all."""
    before = " ".join(beat.picture for beat in beats[max(0, index - 2) : index]) or "nothing"
    page = clipped(one_line(joined(beats[index].sentences)), room // 2)
    return f"Before: {before}\nPage: {page}\nPicture: {beats[index].picture}"


def _with_words(frame: Frame, beat: Beat, plan: Plan, notes: list[str]) -> Frame:
    """Speech prints its speaker's name only where that takes the place of a typed cue."""
    runs: list[list[Sentence]] = []
    for _, alike in groupby(beat.sentences, lambda said: (said.speaker, said.is_aside)):
        for index, sentence in enumerate(alike):
            runs += [[]] if not index or "\n" in sentence.lead else []
            runs[-1].append(sentence)
    lines, asides = list[Line](), list[str]()
    for run in runs:
        line = Line(joined(run), "speech", run[0].speaker if plan.cast else "")
        if run[0].is_aside:
            asides.append(line.text)
        else:
            speaks = line.speaker and (run[0].is_cued or line.caption == line.text)
            lines.append(line if speaks else replace(line, kind="narration"))
    speakers = {line.speaker for line in lines}
    asides = [text for text in asides if plan.names.get(text.rstrip(":")) not in speakers]
    notes += [f"Kept as a note, and not printed: {excerpt(text)}." for text in asides]
    return replace(frame, lines=tuple(lines), fields=tuple(("Notes", text) for text in asides))
