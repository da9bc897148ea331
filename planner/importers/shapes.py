"""Tells the shape of a text, and reads it. docs/script.md describes each shape."""

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from ...story.errors import NeedsLlmError, Note, StoryError, grouped
from ...story.names import Names
from ...story.text import excerpt
from ..script.reader import Reading, read_statements
from ..script.typed import TypedLine, split_lines
from .flat import flat_lines
from .foreign import is_guesswork, looks_foreign
from .fountain import read_fountain
from .headed import read_headed
from .implied import with_headings, with_numbers
from .imported import UNUSED, Imported, skipped
from .json_story import read_json
from .json_text import find_json
from .markdown import unfolded, without_settings
from .misfits import misfits
from .outline import frame_starts
from .passes import AGAIN
from .preamble import split_front
from .presence import shows_cast
from .prose import as_prose, is_running
from .slugs import is_slug
from .tables import with_tables
from .unheaded import read_unheaded

_EXAMPLE = 'a line "Frame 1: a misty pond", then a line such as "Pip: waving" for each character'
_CODE = r"(?:const|let|var) \w+ = |(?:async )?(?:def|function) \w+\(|module\.exports"
_CONNECT = "Connect a Local LLM or Server LLM node to the planner's llm input"
_NUMBERED = 'Read as part of the story. To make it a frame, start it as in "Frame 1:".'


def read_script(text: str) -> Reading:
    return reading_of(import_story(text))


def import_story(text: str, has_llm: bool = False, is_unpaged: bool = False) -> Imported:
    """Every line that says anything is in a statement, or in the prose.

    With `has_llm`, what a model would do better is not guessed at. With `is_unpaged`, it has
    read the text and found no pages, so bare numbers make none.
    """
    lines = without_settings(split_lines(text), text)
    if code := _code_in(lines):
        raise StoryError("this is a program's source. Paste the story alone.", code[0].number)
    if re.match(r'\s*"[\[{]\s*(?:\\n|\\")', text):
        raise StoryError("this JSON is inside a quoted string. Paste the JSON itself.", 1)
    flat = lines
    if (start := find_json(text)) is not None:
        found, flat = read_json(text, start, lines, has_llm), flat_lines(text)
    elif is_screenplay(lines):
        found = read_fountain(text)
    else:
        flat = tabled = with_tables(text, lines)
        worded = with_headings(with_numbers(_unfolded(tabled)), has_llm)
        starts = frame_starts(worded)
        if has_llm and (not starts or is_running(worded, starts, is_unpaged)):
            tabled = with_tables(text, lines, only_lists=True)
            found = read_unheaded(_unfolded(tabled), has_llm)
            told = (worded[at] for at in starts if worded[at] in found.prose)
            found = _noted(found, line, _NUMBERED) if (line := next(told, None)) else found
            found = _as_typed(found, lines, {*tabled} - {*lines})
        else:
            found = read_headed(worded, starts, has_llm) if starts else read_unheaded(worded, False)
        _check_share(found, lines)
        lines = tabled + lines
    used = {said.line for said in found.statements} | {
        line.number for line in found.prose if found.form == "prose"
    }
    unused = {line.number: line for line in reversed(lines) if line.number not in used}
    rest = (
        skipped(x, UNUSED * (found.form != "json" and bool(re.search(r"\w", x.text))))
        for x in unused.values()
    )
    return Imported((*rest, *found.statements), found.form, found.prose, tuple(flat))


def _unfolded(tabled: Sequence[TypedLine]) -> list[TypedLine]:
    return [line for line in unfolded(tabled) if line.text != "//"]


def _as_typed(found: Imported, lines: Sequence[TypedLine], rewritten: Set[TypedLine]) -> Imported:
    """A row that was read as "Name: look", and is no part of a list after all."""
    typed = {line.number: line for line in lines}
    rows = (typed.get(x.number, x) if x in rewritten and not x.is_cell else x for x in found.prose)
    return replace(found, prose=tuple(dict.fromkeys(rows))) if found.form == "prose" else found


def _noted(found: Imported, line: TypedLine, why: str) -> Imported:
    return replace(found, statements=(*found.statements, skipped(line, why)))


def _check_share(found: Imported, lines: Sequence[TypedLine]) -> None:
    """Frames that hold a sliver of a long text are some list in it, and not its story."""
    sizes = {line.number: len(line.text) for line in lines}
    first = next((n for n, s in enumerate(found.statements) if s.kind == "page"), None)
    if first is None:
        return
    framed = {said.line for said in found.statements[first:]}
    aside = {s.line for s in found.statements[:first] if s.guess and s.guess != AGAIN} - framed
    inside, outside = (sum(sizes.get(n, 0) for n in part) for part in (framed, aside))
    if outside > max(2000, 6 * inside):
        raise NeedsLlmError(
            "the only frames found start here, and most of the text would be left out. Start each "
            'frame with a heading such as "Frame 1:", or paste the story alone.',
            found.statements[first].line,
        )


def as_document(text: str, frame_count: int) -> Sequence[TypedLine]:
    """The lines of a text whose pages only a model can tell. Nothing for a script or for prose.

    Where no frames are found, a `frame_count` asks for the text to be divided as prose is.
    """
    with suppress(StoryError):
        found = import_story(text, has_llm=True)
        _check_fit(found, found.lines)
        if found.form != "prose":
            reading = read_statements(found.statements, found.form)
            return flat_lines(text) if is_guesswork(found, reading) else ()
        if frame_count:
            return ()
    lines, cast = flat_lines(text), list[str]()
    with suppress(StoryError):
        cast = [said.name for said in split_front(lines)[0] if said.kind == "character"]
    is_other = is_screenplay(lines) or _code_in(lines)
    return lines if not is_other and looks_foreign(lines, Names(cast)) else ()


def _code_in(lines: Sequence[TypedLine]) -> list[TypedLine]:
    code = [line for line in lines if re.match(_CODE, line.text)]
    return code if len(code) > 2 else []


def import_for_llm(text: str, is_unpaged: bool = False) -> Imported:
    """A text that no importer fits is prose. One with a cast is a script, with a slip in it."""
    lines = without_settings(split_lines(text), text)
    try:
        found = import_story(text, has_llm=True, is_unpaged=is_unpaged)
        _check_fit(found, lines)
    except StoryError as error:
        prose = as_prose(lines, has_llm=True)
        has_cast = any(said.kind == "character" for said in prose.statements)
        if has_cast or not prose.prose or find_json(text) is not None or is_screenplay(lines):
            raise
        why = f"The LLM read the story, since it does not read as a script. {error}"
        return _noted(prose, prose.prose[0], why)
    return found


def _check_fit(found: Imported, lines: Sequence[TypedLine]) -> None:
    """Prose can hold a numbered list, a line like a heading, or one that opens with a bracket."""
    if found.form == "lines" and not any(said.kind == "character" for said in found.statements):
        raise StoryError("It has no cast.")
    if found.prose and found.form in ("script", "manuscript", "table"):
        frames = read_statements(found.statements, found.form).plan.frames
        headed = len(frames) > 1 and any(each.word for each in frame_starts(lines).values())
        lost = (s for s in found.statements if s.guess == UNUSED and re.search("[.!?。]$", s.text))
        if not headed and found.form != "table" and (first := next(lost, None)):
            raise StoryError("this would be left out.", first.line)


def is_screenplay(lines: Sequence[TypedLine]) -> bool:
    slugs = sum(is_slug(line.text) for line in lines)
    return slugs > 0 and slugs > sum(bool(each.word) for each in frame_starts(lines).values())


def reading_of(found: Imported) -> Reading:
    """The plan that the statements make, with no LLM."""
    if found.form == "prose" and found.prose:
        raise NeedsLlmError(
            f"no frame headings were found, so this reads as prose, which needs a language model. "
            f"{_CONNECT}, or write the frames out: {_EXAMPLE}.",
            found.prose[0].number,
        )
    if found.form == "prose":
        cast = ", ".join(said.name for said in found.statements if said.kind == "character")
        listed = f"These were read as its cast: {excerpt(cast)}. " * bool(cast)
        raise StoryError(f"the story has no frames. {listed}Write {_EXAMPLE}.", 1)
    reading = read_statements(found.statements, found.form)
    frames, first = reading.plan.frames, reading.sources[0].heading
    bare = {said.line for said in found.statements if said.kind == "more" and said.guess}
    pictured = any(
        said.kind == "scene" and said.text and said.line not in bare for said in found.statements
    )
    if found.form == "manuscript" and not pictured and not reading.plan.cast:
        raise NeedsLlmError(
            "these pages have text, but no cast and no art notes, so nothing says what to draw. "
            f'{_CONNECT}, or list the characters under "Cast" and add "[Art: ...]" to each page.',
            first,
        )
    if found.form != "script" and not any(frame.scene or frame.appearances for frame in frames):
        raise StoryError(
            "nothing says what to draw. Name a column, key or line Description or Setting, or "
            'add "(drawn)" to the name of the one that describes the picture.',
            first,
        )
    notes = (*_cautions(found, reading), *reading.notes, *misfits(reading, found.lines))
    return replace(reading, notes=grouped(notes))


def _cautions(found: Imported, reading: Reading) -> Iterator[Note]:
    if is_guesswork(found, reading):
        yield Note(
            "This text has a shape of its own, so much of this reading is a guess. Check every "
            "frame in the editor, or connect an LLM, which reads it line by line."
        )
    if not reading.plan.cast and (found.prose or found.form != "script"):
        yield Note('There is no cast, so every frame is scenery. List the characters under "Cast".')
    elif found.prose and found.form != "screenplay" and not shows_cast(found.statements):
        yield Note("Few pictures name anyone in the cast. Put the names in, or connect an LLM.")
