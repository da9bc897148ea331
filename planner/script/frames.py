"""Puts one frame together from its statements, and stages it."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from ...story.boxes import Box
from ...story.errors import Note, StoryError
from ...story.frames import Appearance, Field, Frame, Line, LineKind
from ...story.names import Names
from ...story.plan import MAX_PER_FRAME, Plan
from ..camera import as_shot, shot_size, split_camera
from ..phrases import guess_place, place_in, touch_in
from ..staging import stage
from ..wishes import Wish
from .grammar import PRINTED, Statement
from .headings import read_heading
from .typed import is_shielded, unshield

_SAME = r"(?i)(?:the )?(?:same(?: place| scene| setting| location)?(?: as .{1,12})?|ditto|同上)\.?"


@dataclass
class FrameMaker:
    """Remembers what lasts from frame to frame: the place, and named looks."""

    plan: Plan  # of which only the subjects are read
    usual: Sequence[Statement] = ()  # the scene of a frame that names none
    notes: list[Note] = field(default_factory=list)
    wearing: dict[str, str] = field(default_factory=dict)
    last: Sequence[Statement] | None = None  # the scene of the frame before

    def make(self, heading: str, said: Sequence[Statement]) -> Frame:
        people = _people(said, self.plan.names)
        said = [s for each in said for s in self._parts_of(each)]
        scene, cue = self._scene(said, people)
        cue = "\n".join([cue, *(unshield(who.cue or "") for who in people)]).lower()
        dressed = [(who, self._appearance(who)) for who in people]  # a look lasts, seen or not
        people = [who for who in people if not who.wish.off]
        together = [unshield(s.text) for s in said if s.kind == "together"]
        frame = Frame(
            scene,
            tuple(seen for who, seen in dressed if not who.wish.off),
            lines_of(said),
            joined(said, "heading") or heading,
            joined(said, "camera"),
            tuple(filter(None, together)) or _touches(people, self.plan.names),
            joined(said, "shape"),
            joined(said, "negative"),
            fields_of(said, self.plan.names),
        )
        return staged(frame, [who.wish for who in people], self.plan.names, cue)

    def _parts_of(self, said: Statement) -> Sequence[Statement]:
        """Place, shot and camera move are apart, however they were typed."""
        if said.kind not in ("scene", "camera") or is_shielded(said.text):
            return [said]
        said = replace(said, cue=said.text if said.cue is None else said.cue)
        if said.kind == "camera":
            drawn, moves = split_camera(said.text)
            return [replace(said, text=drawn), Statement("field", moves, "Camera move")]
        if self.last is not None and re.fullmatch(_SAME, said.text):
            return self.last
        clauses = re.split(r"(?<=[,.:]) ", said.text)
        shots = {
            c: as_shot(c.strip(",")) for c in clauses if c is clauses[0] or re.search("[ -]", c)
        }
        if not any(shots.values()):
            return [said]
        rest = " ".join(clause for clause in clauses if not shots.get(clause)).rstrip(",:")
        sizes = (Statement("camera", shot, cue="") for shot in shots.values())
        return [replace(said, text=rest), *sizes]

    def _scene(self, said: Sequence[Statement], people: Sequence[Statement]) -> tuple[str, str]:
        """The scene, and the words of it that vary the staging."""
        names = self.plan.names
        own = [s for s in said if s.kind == "scene"]
        people = () if joined(own, "scene") and _cue(own) else people
        implied = [
            Statement("scene", place_in(who.text, names)[0], cue=place_in(who.cue or "", names)[1])
            for who in people
        ]
        guessed = [Statement("scene", guess_place(w.text, names), line=w.line) for w in people]
        choices = (own, implied, self.usual, guessed)
        chosen = next((parts for parts in choices if joined(parts, "scene")), ())
        if chosen is guessed:
            text = 'The background is taken from the action. A "Setting:" line sets another.'
            self.notes.append(Note(text, tuple(s.line for s in guessed if s.text), is_guess=True))
        typed = [s for s in said if s.kind in ("scene", "camera")]
        cue = next((parts for parts in (typed, implied) if _cue(parts)), ())
        # "Same" repeats the place and its cue, and no camera.
        self.last = [
            *(Statement("scene", cue=s.text if s.cue is None else s.cue) for s in cue),
            *(replace(s, cue="") for s in chosen if chosen is not self.usual),
        ]
        return joined(chosen, "scene"), _cue(cue) or _cue(self.usual)

    def _appearance(self, who: Statement) -> Appearance:
        subject, outfit = self.plan.subject(who.name), unshield(who.detail)
        looks = [look.name for look in subject.looks]
        look = subject.look_called(outfit)
        if look or who.detail.lower() == "usual":
            outfit = self.wearing[who.name] = look.name if look else ""
        elif close := difflib.get_close_matches(who.detail[:80], looks, 1, 0.8):
            raise StoryError(
                f'{who.name} has no look "{outfit}". Did you mean {close[0]}?', who.line
            )
        outfit = outfit or self.wearing.get(who.name, "")
        return Appearance(who.name, Box(0, 0, 1, 1), unshield(who.text), outfit, who.wish.behind)


def _cue(parts: Iterable[Statement]) -> str:
    return _joined(said.text if said.cue is None else said.cue for said in parts)


def staged(frame: Frame, wishes: Sequence[Wish], names: Names, cue: str = "") -> Frame:
    """Captions are no part of the cue: mending a typo in one must not redraw the picture."""
    worded = " ".join([frame.scene, *(who.action for who in frame.appearances)])
    shot = shot_size(frame.shot) or shot_size(worded)
    boxes = stage(wishes, cue, shot, touching(frame, names))
    placed = (replace(who, box=box) for who, box in zip(frame.appearances, boxes, strict=True))
    return replace(frame, appearances=tuple(placed))


def touching(frame: Frame, names: Names) -> list[list[int]]:
    """The groups of those who do something together. A line that names nobody means everyone."""
    present = [who.name for who in frame.appearances]
    everyone = set(present) - names.things.keys()
    named = ({m.name for m in names.find(text)} or everyone for text in frame.together)
    groups = ([at for at, name in enumerate(present) if name in some] for some in named)
    return [group for group in groups if len(group) > 1]


def _people(said: Sequence[Statement], names: Names) -> list[Statement]:
    """One statement for each, in the order first named."""
    people: dict[str, Statement] = {}
    joining = [
        Statement("appear", name=mention.name, line=s.line)
        for s in said
        if s.kind == "together"
        for mention in names.find(s.text)
        if not mention.is_thing and not mention.possessive
    ]
    for who in (s for s in (*said, *joining) if s.kind == "appear"):
        if names.things.get(who.name) == "place":
            raise StoryError(f'{who.name} is a place. Write "Setting: {who.name}".', who.line)
        known = people.get(who.name, Statement("appear", name=who.name, line=who.line))
        twice = Wish() not in (who.wish, known.wish) and not (who.wish.off or known.wish.off)
        if twice or (who.detail and known.detail):
            raise StoryError(
                f"{who.name} is already in this frame (line {known.line}). A character has "
                "one box in a frame; is a frame heading missing between the two?",
                who.line,
            )
        cue = who.text if who.cue is None else who.cue
        people[who.name] = replace(
            known,
            text=", ".join(filter(None, [known.text.removesuffix("." * bool(who.text)), who.text])),
            cue=", ".join(filter(None, [known.cue, cue])),
            detail=known.detail or who.detail,
            wish=who.wish if known.wish == Wish() or who.wish.off else known.wish,
        )
    if extra := [who for who in people.values() if not who.wish.off][MAX_PER_FRAME:]:
        raise StoryError(
            f"{extra[0].name} is one too many: a frame holds {MAX_PER_FRAME} characters and props. "
            'Put the others in the scene, such as "a crowd".',
            extra[0].line,
        )
    return list(people.values())


def _touches(people: Sequence[Statement], names: Names) -> tuple[str, ...]:
    found = {who.name: touch_in(who.text, names) for who in people if who.name not in names.things}
    touches = []
    for name, (phrase, other) in found.items():
        sharers = [sharer for sharer in found if found[sharer] == (phrase, other)]
        if phrase and (other in found and other != name or not other and len(sharers) > 1):
            touches.append(f"{' and '.join(sharers)} {phrase}")
    return tuple(dict.fromkeys(touches))


def joined(said: Iterable[Statement], kind: str) -> str:
    texts = [s.text for s in said if s.kind == kind and s.text and not s.name]
    *parts, last = {text.lower(): text for text in texts}.values() or [""]
    return _joined([*(part.removesuffix(".") for part in parts), last])


def _joined(texts: Iterable[str]) -> str:
    return unshield(", ".join(dict.fromkeys(filter(None, texts))))


def lines_of(said: Iterable[Statement]) -> tuple[Line, ...]:
    printed = (s for s in said if s.kind in PRINTED and unshield(s.text))
    return tuple(Line(unshield(s.text), cast(LineKind, s.kind), unshield(s.name)) for s in printed)


def fields_of(said: Iterable[Statement], names: Names) -> tuple[Field, ...]:
    """A label that a script would read as something else goes into the text of a note."""
    fields = []
    for label, text in ((unshield(s.name), unshield(s.text)) for s in said if s.kind == "field"):
        plain = re.fullmatch(r"[^\W_][\w /&'.-]{0,59}(?<![\d ])", label) and " - " not in label
        usable = plain and not names.get(label) and not read_heading(f"{label} (note): x")
        fields += [(label, text) if usable else ("Notes", f"{label}: {text}".lstrip(": "))] * bool(
            text
        )
    return tuple(fields)
