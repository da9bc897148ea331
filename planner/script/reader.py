"""From statements to a plan, with the role and the source of everything in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, cast

from ...story.errors import Note, StoryError, grouped
from ...story.frames import Frame
from ...story.plan import MAX_FRAMES, PRINTED_NOTES, Page, PageKind, Plan
from ..camera import split_camera
from ..wishes import Wish
from .doubts import FrameSource, notes_on
from .frames import FrameMaker, fields_of, joined, lines_of
from .grammar import PRINTED, Statement
from .subjects import subjects_of
from .typed import unshield

Role = Literal["drawn", "printed", "note", "left out"]


@dataclass(frozen=True)
class Reading:
    plan: Plan
    notes: tuple[Note, ...] = ()
    form: str = "script"  # or the importer that read it, or "llm"
    sources: tuple[FrameSource, ...] = ()  # one for each frame; none when an LLM made the plan
    statements: tuple[Statement, ...] = ()
    roles: Mapping[int, tuple[Role, ...]] = field(default_factory=dict)  # by line


def read_front_matter(statements: Sequence[Statement]) -> Plan:
    """The plan without its pages."""
    front, *parts = _parts(statements)
    plan = Plan(_style(front, parts)[0], subjects_of(statements), ())
    title, author, negative = (joined(front, kind) for kind in ("title", "author", "negative"))
    fields = fields_of(front, plan.names)
    return replace(plan, title=title, author=author, negative=negative, fields=fields)


def read_statements(statements: Sequence[Statement], form: str) -> Reading:
    front, *parts = _parts(statements)
    plan, parts = read_front_matter(statements), _style(front, parts)[1]
    maker = FrameMaker(plan, [said for said in front if said.kind == "scene"])
    pages, sources = list[Page](), list[FrameSource]()
    for head, *said in parts:
        frames: tuple[Frame, ...] = ()
        if head.is_frame:
            if len(sources) == MAX_FRAMES:
                raise StoryError(f"a story can have {MAX_FRAMES} frames. Split it up.", head.line)
            sources.append(_source(head, said))
            frames = (maker.make(head.name, said),)
        if head.kind == "panel":
            pages[-1] = replace(pages[-1], frames=(*pages[-1].frames, *frames))
        elif frames:
            pages.append(Page(cast(PageKind, head.detail), frames))
        else:
            pages.append(_page_without_picture(head, said, plan))
    if not sources:
        raise StoryError('the story has no frames. Write a line "Frame 1: a misty pond".', 1)
    plan = replace(plan, pages=tuple(pages))
    inner = [s.line for part in parts[:-1] for s in part if s.kind == "style"]
    maker.notes += [Note("This style is used for every frame.", (line,)) for line in inner]
    notes = grouped([*maker.notes, *notes_on(statements, plan, sources)])
    roles: dict[int, dict[Role, None]] = {}
    for each in (*front, *(each for part in parts for each in part)):
        roles.setdefault(each.line, {}).update(dict.fromkeys(_roles(each)))
    by_line = {line: tuple(r for r in found if r != "left out") for line, found in roles.items()}
    named = {line: found or ("left out",) for line, found in by_line.items()}
    return Reading(plan, notes, form, tuple(sources), tuple(statements), named)


def _parts(statements: Sequence[Statement]) -> list[list[Statement]]:
    """What stands above the first heading, then each heading with what is under it."""
    parts: list[list[Statement]] = [[]]
    for said in statements:
        if said.kind in ("page", "panel"):
            parts.append([])
        elif len(parts) > 1 and parts[-1][0].detail in ("blank", "text only", "panels"):
            if said.kind not in (*PRINTED, "field", "heading", "skip", "style") and said.text:
                said = replace(said, kind="field", name="Notes")  # there is no picture for it
        parts[-1].append(said)
    return parts


def _style(
    front: list[Statement], parts: list[list[Statement]]
) -> tuple[str, list[list[Statement]]]:
    """One Style line serves the story, wherever it stands. Several each serve their frame."""
    styles = [[s for s in part if s.kind == "style" and s.text] for part in (front, *parts)]
    for first, *others in filter(None, styles):
        if other := next((s for s in others if unshield(s.text) != unshield(first.text)), None):
            raise StoryError("a story has one Style line. Keep one of them.", other.line)
    if len({unshield(s.text) for found in styles for s in found}) <= 1:
        return joined([s for found in styles for s in found][:1], "style"), parts
    local = [[replace(s, kind="scene") if s.kind == "style" else s for s in part] for part in parts]
    return joined(front, "style"), local


def _page_without_picture(head: Statement, said: Sequence[Statement], plan: Plan) -> Page:
    heading, lines = joined(said, "heading") or head.name, lines_of(said)
    kind = "text only" if lines and head.detail == "blank" else head.detail
    return Page(cast(PageKind, kind), (), heading, lines, fields_of(said, plan.names))


def _source(head: Statement, said: Sequence[Statement]) -> FrameSource:
    people: dict[str, dict[int, None]] = {}
    for who in sorted((s for s in said if s.kind == "appear"), key=lambda s: s.wish == Wish()):
        people.setdefault(who.name, {})[who.line] = None
    last = max([head.line, *(s.line for s in said if s.kind != "skip")])
    return FrameSource(head.line, last, {name: tuple(lines) for name, lines in people.items()})


def _roles(said: Statement) -> list[Role]:
    if said.kind == "camera":
        both: tuple[Role, Role] = ("drawn", "note")
        return [role for role, text in zip(both, split_camera(said.text), strict=True) if text]
    if said.kind == "page" and not said.is_frame:
        return ["note"]
    is_credit = said.kind == "field" and said.name.lower() in PRINTED_NOTES
    if is_credit or said.kind in (*PRINTED, "title", "author"):
        return ["printed"]
    if said.kind in ("field", "heading"):
        return ["note"]
    return ["left out" if said.kind == "skip" else "drawn"]
