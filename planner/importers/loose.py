"""Reads the lines of a frame as people type them. A strict line keeps its strict meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from ...story.names import Names
from ...story.text import plain_marks
from ..camera import as_shot, shot_size
from ..phrases import check_spelling
from ..script.grammar import ASIDE, NOTHING, PRINTED, Statement, read_frame_line
from ..script.labels import SEPARATOR, TIMING, Labelled, label_kind
from ..script.typed import TypedLine, tidy
from .imported import is_chatter, is_remark, skipped
from .people import PersonLine, read_person, roll_call, split_person
from .pronouns import with_referents
from .sentences import opens_with_name, read_sentences, shown_in, without_wishes
from .slips import check_marks, check_speaker
from .speech import could_be_said, is_quoted, is_speech, split_printed
from .vocabulary import guess_about, kind_of, labelled

_PRINTED = "Read as the page's text, so it is printed and not drawn."
_DRAWN = "Read as part of the picture, so it is drawn and not printed."
_ONLY_SCENERY = "The name here is only part of the scene. To show them, give them a line."
_EXTRA = "Listed in the frame but not in the cast, so drawn as part of the scene."
_INNER_LABEL = r"(?:^| )(Visual|Location|Setting|Background|Characters|Camera|Lighting|Mood): "
_FILE = r"(?i)\S+\.(?:png|jpe?g|webp|gif|svg|mp4)|https?://\S+"
_ASIDE = "Has no label, beside lines that have. It is kept as a note, and not drawn."


@dataclass
class FrameReader:
    names: Names
    bracketed: bool = False  # there "#7" starts a caption too
    talkative: bool = False  # "Name: Text" is mostly speech in this story
    told: bool = False  # a manuscript: a line with no label is the page's text
    quoting: bool = False  # the story puts its speech in quotation marks
    fields: frozenset[str] = frozenset()  # labels that are no speakers
    checks_names: bool = True  # a cast that was only guessed makes no other name a slip
    said: list[Statement] = field(default_factory=list)
    seen: list[list[str]] = field(default_factory=list)  # who is in each frame so far
    listed: set[str] = field(default_factory=set)  # who has a line of their own in this frame
    kinds: frozenset[str] = frozenset()  # of this frame's labels
    above: Labelled | None = None  # the label that a next line with none may carry on

    def start(self, head: Statement, line: TypedLine, body: Sequence[TypedLine] = ()) -> None:
        own = (split_person(each, self.names) for each in body)
        self.listed = {who.name for who in own if who and who.words and not self._is_cued(who)}
        self.kinds = frozenset(found.kind for each in body if (found := self._label(each)))
        self.above = None
        self.seen.append([])
        self.add(line, head)

    def add(self, line: TypedLine, *found: Statement, guess: str = "") -> None:
        for said in found:
            self.said.append(replace(said, line=line.number, guess=said.guess or guess))
            if said.kind == "appear" and said.name not in (*self.seen[-1], *self.names.things):
                self.seen[-1] += [] if said.wish.off else [said.name]

    def read(self, line: TypedLine) -> None:
        above, self.above, found = self.above, None, self._label(line)
        speaks = found and is_quoted(found.value) and above and above.kind not in PRINTED
        is_apart = (line.after_gap and above and (above.aside or speaks)) or (
            line.after_rule and line.after_gap and self.said[-1].kind not in ("skip", "appear")
        )
        if strict := read_frame_line(line.text, self.names, line.number):
            self.add(line, *strict)
            self.above = found if strict[0].kind == "narration" else None
        elif found and found.kind:
            self.read_labelled(line, found)
        elif (
            is_remark(line)
            or (is_chatter(line) and not self.told and (line.after_gap or not above))
            or (line.is_heading and self.seen[-1])
        ):
            self.add(line, skipped(line, "") if line.text.startswith("//") else skipped(line))
        elif above and not above.value and not is_apart:
            self._carry_on(line, above, found)
        elif not self.read_person(line):
            self._guess(line, found, above)

    def _label(self, line: TypedLine) -> Labelled | None:
        """A cast name wins over a label: a story may have a Narrator."""
        opening = re.split(rf"{SEPARATOR}|\(| as | says| thinks", line.text[:80])[0]
        found = None if self.names.get(opening) else labelled(line.text)
        is_sentence = found and not line.is_cell and self.names.leading(found.label)
        rest = found.label[is_sentence.end :] if found and is_sentence else ""
        if found and is_sentence and rest[:1] in tuple(",'’") and kind_of(rest[1:]) in PRINTED:
            return replace(found, aside=is_sentence.name, kind=kind_of(rest[1:]))  # "Pip's thought"
        return None if found and is_sentence and not label_kind(found.label) else found

    def _is_said(self, text: str) -> bool:
        """By someone who is not in the cast."""
        return is_speech(text) or (self.talkative and not self.quoting and could_be_said(text))

    def _is_cued(self, who: PersonLine) -> bool:
        """Whether the line is a comic's balloon, which leaves the picture to the heading."""
        balloon = could_be_said(who.words) and not is_quoted(who.words)
        return bool(who.verb) or (balloon and (who.shouted or self.talkative))

    def _carry_on(self, line: TypedLine, above: Labelled, found: Labelled | None) -> None:
        """A line under a label with no value, or under a speaker's name."""
        if above.kind in PRINTED and found and not found.value and len(found.label) < 20:
            self.add(line, skipped(line))
        elif above.aside and re.fullmatch(r"\(.*\)", line.text):
            self.add(line, Statement("field", f"{above.aside} {line.text}", "Notes"))
        elif above.aside or above.kind in ("speech", "field") or not self.read_person(line):
            kind = "scene" if above.kind == "style" else above.kind  # a list, and no one style
            self._read_value(line, replace(above, value=line.text, kind=kind))
        self.above = self.above or above

    def read_labelled(self, line: TypedLine, found: Labelled) -> None:
        inner = self._label(line.with_text(found.value)) if found.kind == "picture" else None
        # "Wide shot: ..." and "Ink illustration: ..." say something of the picture.
        tells = (
            inner and inner.kind == "picture" and " " in inner.label and not label_kind(inner.label)
        )
        is_label = inner and inner.kind and inner.label.count(" ") < 2 and not tells
        if inner and is_label and inner.value and line.is_cell:
            found = inner  # a cell with labels of its own
        if (
            is_quoted(found.value)
            and re.match("(?i)audio (?:script|line)", found.label)
            and not found.is_marked
        ):
            found = replace(found, kind="narration", aside="")
        self.add(line, guess_about(found))
        if found.value:
            self._read_value(line.with_text(found.value), found)
        runs_on = found.kind == "narration" or (found.kind == "picture" and self.told)
        self.above = found if (runs_on and not line.is_cell) or not found.value else self.above

    def _read_value(self, value: TypedLine, found: Labelled) -> None:
        kind, text = found.kind, self.names.untag(value.text)
        is_shot = found.label.lower() != "shot" or shot_size(text[:30]) or len(text) < 20
        if re.fullmatch(NOTHING, text):
            self.add(value, skipped(value) if len(text) > 20 else skipped(value, ""))
        elif kind in PRINTED:
            self.read_printed(value, kind, found.aside)
        elif re.fullmatch(_FILE, text):
            self.add(value, Statement("field", text, "File"))
        elif kind == "scene" and re.fullmatch(TIMING, text):
            self.add(value, Statement("field", text, "Timing"))
        elif kind == "character" or (kind == "prop" and self.names.leading(text)):
            self._read_roll_call(value)
        elif kind == "camera" and is_shot:
            seen = () if self.listed else shown_in(text, self.names)
            people = (Statement("appear", name=mention.name) for mention in seen)
            self.add(value, Statement(kind, tidy(text)), *people)
        elif kind in ("scene", "place", "prop", "camera"):
            self.read_scenery(value)
        elif kind == "picture" and found.is_marked and not shown_in(text, self.names):
            self.read_sentence(value)
        elif kind == "picture":
            self._read_picture(self._without_printed(value), found.label)
        elif kind in ("style", "negative", "together", "shape", "heading", "skip"):
            self.add(value, Statement(kind, tidy(text)))
        else:
            self.add(value, Statement("field", found.whole, found.label))

    def read_printed(self, value: TypedLine, kind: str, speaker: str = "") -> None:
        """A speech may name its speaker, and a direction may follow it in parentheses."""
        is_bare = kind == "speech" and not (speaker or ":" in plain_marks(value.text))
        marks = plain_marks(value.text) if is_bare else value.text  # （…） may also be a thought
        if aside := kind != "narration" and re.search(ASIDE, marks):
            self.add(value, Statement("field", value.text[aside.start() :].strip(), "Notes"))
            value = value.with_text(value.text[: aside.start()])
        inner = self._label(value.with_text(re.sub(r"^\((\w+)\)", r"\1", value.text)))
        if kind == "speech" and inner and inner.kind in PRINTED and inner.value:
            self.read_printed(value.with_text(inner.value), inner.kind, inner.aside)
        elif kind != "speech" or speaker or not self.read_person(value, spoken=True):
            self.add(
                value,
                Statement(kind, self.names.untag(value.text), self.names.get(speaker) or speaker),
            )

    def _guess(self, line: TypedLine, found: Labelled | None, above: Labelled | None) -> None:
        """A line with no label that a script has, and no character's own."""
        text, opens = line.text, opens_with_name(line.text, self.names)
        quoted = is_quoted(text) or re.match(r'"[^"]+[.,!?]"', plain_marks(text))
        narrated = re.match(r"\w+ (?:had|was|\w+ed)\b.*[.,!?\"”]$", text)
        runs_on = above and above.kind == "narration" and (not opens or narrated)
        is_field = found and (line.is_cell or found.label in self.fields)
        if self.checks_names and not (self.told or is_field or found and "picture" in self.kinds):
            check_speaker(line, self.names)
        if found and found.label in self.fields and not self.told:
            self.read_labelled(line, replace(found, kind="narration" * is_quoted(found.value)))
            self.above = None
        elif above and above.kind == "picture" and not (line.after_gap or quoted):
            self.read_sentence(line, _DRAWN)
            self.above = above
        elif found and (line.is_cell or not self.told and self._is_label(found)):
            is_phrase = re.search(r" [a-z]+$", found.label) and not is_speech(found.value)
            spoken = not (line.is_cell or is_phrase) and self._is_said(found.value)
            if not (spoken and self.read_person(line, spoken=True)):
                self.read_labelled(line, replace(found, kind="") if found.value else found)
                self.above = None
        elif self.told or quoted or runs_on:
            self.add(line, Statement("narration", self.names.untag(text)), guess=_PRINTED)
            self.above = Labelled("", "", text, "narration")
        elif line.level or ("picture" in self.kinds and self.kinds & {*PRINTED} and not opens):
            self.add(line, Statement("field", text, "Notes"), guess=_ASIDE)
        else:
            sure = (
                opens or text[0].islower() and self.said[-1].kind == "page"
            ) and not text.endswith((".", "!", "?"))
            self.read_sentence(self._without_printed(line), "" if sure else _DRAWN)

    def _is_label(self, found: Labelled) -> bool:
        short = len(found.label.split()) <= 4 and not re.search(r"\w{3}[.,!?] ", found.label)
        return short and not self.names.find(found.label)

    def read_person(self, line: TypedLine, spoken: bool = False) -> bool:
        who = split_person(line, self.names, anyone=spoken)
        if who:
            self.add(line, *read_person(who, line, self.names, spoken, self.talkative, self.told))
            self.above = Labelled("", who.name, "", who.manner) if who.is_cue else None
        return who is not None

    def read_opening(self, line: TypedLine) -> None:
        """What follows a heading on its line, or the one line of a frame."""
        found = self._label(line)
        if found and found.value and found.kind in (*PRINTED, "picture", "field"):
            self.read_labelled(line, found)
        elif not self.read_person(line := self._without_printed(line) if self.bracketed else line):
            (self.read_scenery if self.listed else self.read_sentence)(self._without_printed(line))

    def read_scenery(self, line: TypedLine) -> None:
        """ "Scene: Pip waves by the pond" says who is there too."""
        shown = {mention.name for mention in shown_in(line.text, self.names)}
        if (shown and not self.listed) or opens_with_name(line.text, self.names):
            self.read_sentence(line)
        else:
            self._check(line)
            guess = _ONLY_SCENERY if shown - self.listed else ""
            self.add(line, Statement("scene", self.names.untag(tidy(line.text))), guess=guess)

    def _read_picture(self, value: TypedLine, label: str) -> None:
        """Beside a column of characters, one that names nobody says what those listed do."""
        text, *others = re.split(_INNER_LABEL, value.text)
        if others:  # "A pond. Characters: Pip. Camera: wide"
            self._read_picture(value.with_text(text), label)
            for inner, rest in zip(others[::2], others[1::2], strict=True):
                self._read_value(
                    value.with_text(rest), Labelled(inner, "", rest, label_kind(inner))
                )
            return
        theirs = value.is_cell and "character" in self.kinds and self.seen[-1]
        apart = "scene" in self.kinds or label.lower() == "action"
        if theirs and apart and not shown_in(value.text, self.names) and value.text:
            self.add(
                value, *(Statement("appear", tidy(value.text), name) for name in self.seen[-1])
            )
        else:
            self.read_sentence(value)

    def _read_roll_call(self, line: TypedLine) -> None:
        for part in roll_call(line):
            if not self.read_person(part):
                self.read_extra(part, part.text.istitle())
        self.above = None

    def read_extra(self, line: TypedLine, is_name: bool = True) -> None:
        """Someone whom a frame lists, and the cast does not."""
        is_stranger = not self.names.find(line.text)
        is_slip = self.checks_names and is_name and line.text.count(" ") < 2 and is_stranger
        if is_slip and self.names.closest(line.text[:80], 0.65):
            self.names.require(line.text[:80], line.number)
        self.read_sentence(line, _EXTRA * is_stranger)

    def _check(self, line: TypedLine) -> None:
        if self.checks_names:
            check_marks(line, self.names)

    def read_sentence(self, line: TypedLine, guess: str = "") -> None:
        self._check(line)
        text, nobody = re.subn(r"(?i)\[ ?nc ?\]", "", plain_marks(line.text))
        if nobody:
            self.add(line, Statement("scene", self.names.untag(tidy(text))))
            return
        if self.checks_names:
            check_spelling(line.text, self.names, line.number)
        text, wishes = without_wishes(tidy(line.text), self.names, line.number)
        framed = re.match(r"(.{2,24}?) on (?=\S)", text)
        if framed and (shot := as_shot(framed[1])):  # "Close on Pip"
            self.add(line, Statement("camera", shot))
            text = text[framed.end() :]
        self.add(
            line, *read_sentences(self.with_names(line, text), self.names, wishes), guess=guess
        )

    def with_names(self, line: TypedLine, text: str, among: Sequence[str] | None = None) -> str:
        named, guess = with_referents(text, self.names, self.seen, among)
        self.add(line, *[Statement("more", guess=guess)] * bool(guess))
        return named

    def _without_printed(self, line: TypedLine) -> TypedLine:
        text, printed = split_printed(line.text, self.names, self.bracketed)
        above = reversed(self.said) if printed else ()
        own = takewhile(lambda s: s.kind not in ("page", "panel"), above)
        known = {s.text.strip('"“”') for s in own if s.kind in PRINTED and s.line < line.number}
        # A prompt may quote the dialogue above it.
        again = [s for s in printed if s.kind == "speech" and s.text.strip('"“”') in known]
        self.add(line, *(s for s in printed if s.name or s not in again))
        return line.with_text(text)
