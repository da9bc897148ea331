"""The per-frame pass: one frame's people, actions, shot and boxes, (L_i, T_i) in Eq. 1."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from ...story.boxes import Box, showing
from ...story.frames import Appearance, Frame
from ...story.names import Names
from ...story.plan import MAX_PER_FRAME, Plan
from ..camera import shot_size
from ..llm.chat import choice, listing, number, record, words
from ..script.frames import staged, touching
from ..staging import honours, in_columns
from ..wishes import Wish, read_wish
from .asking import Answer, Asker, BadReplyError, Fault
from .casting import roster
from .examples import ELSEWHERE, POSITIONS, SHOTS, frame_task
from .paging import dressed

_SMALLEST = 10  # percent of the picture, for a box's side


def plan_frame(plan: Plan, wearing: dict[str, str], brief: str, where: str, asker: Asker) -> Frame:
    """The picture that `brief` asks for. It depends on no other frame's answer."""
    names, numeric = [subject.name for subject in plan.figures], asker.numeric
    box = {"box": listing(number(0, 100), 4, 4)}
    worded = {"position": choice(*POSITIONS), "size": choice("small", "medium", "large")}
    figure = record(name=choice(*names), action=words(120), **box if numeric else worded)
    schema = record(
        **{"composition": words(500)} if numeric else {},
        place=choice(*(s.name for s in plan.subjects if s.kind == "place"), ELSEWHERE),
        setting=words(120),
        shot=choice(*SHOTS),
        figures=listing(figure, min(len(names), MAX_PER_FRAME)),
        together=listing(words(80), 2 * (len(names) > 1)),
    )
    text = f"Known:\n{roster(dressed(plan.subjects, wearing), asker.room)}\n\n{brief}"
    read = partial(_read, plan, wearing, partial(asker.mended, where))
    return asker.ask(frame_task(numeric), text, schema, where, read)


def _read(plan: Plan, wearing: dict[str, str], mend: Fault, answer: Answer, fault: Fault) -> Frame:
    figures: dict[str, Answer] = {}
    for figure in (figure for figure in answer["figures"] if plan.names.get(figure["name"])):
        if figures.setdefault(figure["name"], figure) is not figure:
            mend(f"{figure['name']} was listed twice")
    if len(figures) > MAX_PER_FRAME:
        fault(f"a frame holds {MAX_PER_FRAME} figures, and the rest are left out")
    shown = list(figures.values())[:MAX_PER_FRAME]
    place = "" if answer["place"] == ELSEWHERE else answer["place"]
    frame = Frame(
        ", ".join(filter(None, [place, answer["setting"]])),
        tuple(
            Appearance(f["name"], Box(0, 0, 1, 1), f["action"], wearing.get(f["name"], ""))
            for f in shown
        ),
        shot=answer["shot"],
        together=tuple(dict.fromkeys(filter(None, answer["together"]))),
    )
    wishes = [_wish(figure, mend) for figure in shown]
    frame = staged(frame, _uncovered(wishes, list(figures), mend), plan.names)
    shot = shot_size(frame.shot)
    if any(wish.box for wish in wishes) or (
        honours([who.box for who in frame.appearances], wishes, shot)
        and not _is_crowded(frame, plan.names)
    ):
        return frame
    return staged(frame, [Wish(box) for box in in_columns(wishes, shot)], plan.names)


def _is_crowded(frame: Frame, names: Names) -> bool:
    """Whether a character stands mostly inside the box of another, whom they do not touch."""
    boxes = {at: w.box for at, w in enumerate(frame.appearances) if w.name not in names.things}
    close = {pair for group in touching(frame, names) for pair in combinations(group, 2)}
    pairs = ((boxes[a], boxes[b]) for a, b in combinations(boxes, 2) if (a, b) not in close)
    return any(2 * one.in_common(other) > min(one.area, other.area) for one, other in pairs)


def _wish(figure: Answer, mend: Fault) -> Wish:
    if "box" not in figure:
        return read_wish(f"{figure['position']}, {figure['size']}", None)[0]
    name, given = figure["name"], figure["box"]
    if max(given) > 150:  # the picture's size is unknown, so pixels cannot be converted
        raise BadReplyError(f"{name}'s box {given} is in pixels, not percent from 0 to 100")
    edges = [round(edge * (100 if max(given) <= 2 else 1)) for edge in given]
    (left, right), (top, bottom) = _span(edges[0], edges[2]), _span(edges[1], edges[3])
    if (kept := [left, top, right, bottom]) != edges:
        mend(f"{name}'s box {given} was reversed, tiny or outside the picture, and is now {kept}")
    return Wish(Box(*(edge / 100 for edge in kept)))


def _span(first: int, second: int) -> tuple[int, int]:
    """In order, inside the picture, and long enough to draw in."""
    start, end = sorted(min(100, max(0, edge)) for edge in (first, second))
    length = max(end - start, _SMALLEST)
    start = min(max(0, (start + end - length) // 2), 100 - length)
    return start, start + length


def _uncovered(wishes: Sequence[Wish], names: Sequence[str], mend: Fault) -> list[Wish]:
    """A box that others all but cover could not be drawn, so staging finds it room."""
    boxes, kept = [wish.box for wish in wishes if wish.box], list(wishes)
    for index, share in enumerate(showing(boxes, [False] * len(boxes))):
        if share < 0.1:
            mend(f"{names[index]}'s box was covered by others, and is moved")
            kept[index] = Wish()
    return kept
