"""Reads the lines of one frame."""

import re
from dataclasses import dataclass

from .blocks import Block, is_chatter
from .cast import is_name
from .draft import AppearanceSource, FrameDraft, Role
from .labels import SEPARATOR, read_label, split_at_separator
from .lines import Line, excerpt, plain_marks, tidy
from .names import Names
from .places import Place, read_place
from .sentences import read_sentence, setting_in
from .story import StoryError


@dataclass
class FrameReader:
    names: Names
    notes: list[str]
    bracketed: bool = False  # there "#7" starts a caption too
    semicolons: bool = False  # lines end in ";" out of habit, so a caption's is no punctuation

    def read(self, block: Block, is_last: bool = False) -> FrameDraft:
        draft = FrameDraft(block.head.number, block.head.number, [tidy(block.setting)])
        listed = any(self._has_action(line) for line in block.body)
        self._read_head(block.head, draft, listed)
        previous, ended = "", False
        for line in block.body:
            kind, value = self._label(line)
            loose = not kind and not self.names.leading(line.text)
            ended = loose and (is_chatter(line) or (is_last and (ended or line.after_rule)))
            if ended or kind in ("aside", "story") or (loose and line.heading and draft.roles):
                self._note(line, f"{excerpt(line.text)} is a title or a remark, so it is not used.")
                continue
            previous = self._read_line(line.with_text(value), kind, previous, draft)
            draft.last = line.number
        if not any(draft.scene):
            draft.scene += [setting_in(role.action, self.names) for role in draft.roles.values()]
        return draft

    def _note(self, line: Line, text: str) -> None:
        self.notes.append(f"Line {line.number}: {text}")

    def _label(self, line: Line) -> tuple[str, str]:
        """A cast name wins over a label: a story may have a Narrator."""
        kind, value = read_label(line.text)
        typed = re.split(SEPARATOR, line.text[:60], maxsplit=1)[0]
        return ("", line.text) if kind and self.names.get(typed) else (kind, value)

    def _has_action(self, line: Line) -> bool:
        parts = split_at_separator(line.text)
        return bool(self.names.leading(line.text) and parts and tidy(parts[1]))

    def _read_head(self, line: Line, draft: FrameDraft, listed: bool) -> None:
        line = self.without_caption(line, draft)
        mentions = [m for m in self.names.find(line.text) if not m.possessive]
        if listed and not any(m.tagged or m.start == 0 for m in mentions):
            self._check_tags(line)
            draft.scene.append(self.names.untag(tidy(line.text)))
        elif not self._read_role(line, draft):
            self.read_sentence(line, draft)

    def _read_line(self, line: Line, kind: str, previous: str, draft: FrameDraft) -> str:
        """Returns the kind that an unlabelled next line would carry on."""
        if kind == "caption" or (not kind and previous == "awaited caption"):
            draft.captions.append(self._caption(line.text))
            return "caption" if line.text or kind != "caption" else "awaited caption"
        if kind == "scene":
            self._check_tags(line)
            draft.scene.append(self.names.untag(tidy(line.text)))
            return ""
        if kind == "cast":
            self._read_roll_call(line, draft)
            return ""
        if not kind and self._read_role(line, draft):
            return ""
        if not kind:
            self._check_speaker(line)
        if not kind and (_is_speech(line.text) or (previous == "caption" and self._runs_on(line))):
            draft.captions.append(self._caption(line.text))
            self._note(line, f"{excerpt(line.text)} is read as a caption.")
            return "caption"
        if not kind and any(draft.scene) and not self.names.find(line.text):
            self._note(line, f"{excerpt(line.text)} is read as part of the scene.")
        self.read_sentence(self.without_caption(line, draft), draft)
        return ""

    def _runs_on(self, line: Line) -> bool:
        return not any(m.tagged or m.start == 0 for m in self.names.find(line.text))

    def _read_roll_call(self, line: Line, draft: FrameDraft) -> None:
        """Reads the rest of "Characters: Pip (left), Mabel"."""
        if re.fullmatch(r"(?i)(none|nobody|no one|-)?\.?", line.text):
            return
        marks = re.sub(r"\([^()]*\)", lambda m: "_" * len(m[0]), plain_marks(line.text))
        for piece in re.finditer(r"(?:(?! and )[^,;])+", marks.replace(" and ", ",    ")):
            part = line.with_text(line.text[piece.start() : piece.end()].rstrip("."))
            if part.text and not self._read_role(part, draft, own_line=False):
                if not self.names.find(part.text) and part.text.istitle():
                    self.names.require(part.text[:80], line.number)
                self.read_sentence(part, draft)

    def _read_role(self, line: Line, draft: FrameDraft, own_line: bool = True) -> bool:
        """Reads "Pip (left) as a knight: waving". False for a line of any other form."""
        mention = self.names.leading(line.text)
        if mention is None or mention.start > 0 or mention.possessive:
            return False
        rest = line.text[mention.end :]
        placed = re.match(r" ?,? ?(?:\(([^()]*)\)|\[([-\d.,;% ]+)\])", plain_marks(rest))
        if not placed and re.match(r" ?\([^)]*$", plain_marks(rest)):
            raise StoryError(f"close the parenthesis after {mention.name}.", line.number)
        rest = rest[placed.end() :] if placed else rest
        outfit, action = "", rest.strip()
        if dressed := re.match(r"(?i),? ?as ", rest):
            outfit, action = split_at_separator(rest[dressed.end() :]) or (
                rest[dressed.end() :],
                "",
            )
        elif separator := re.match(SEPARATOR, plain_marks(rest)):
            action = rest[separator.end() :]
        elif tidy(rest) and not placed:
            return False
        place, remark = (
            read_place(placed[1] or placed[2] or "", line.number) if placed else (Place(), "")
        )
        if _is_speech(action):
            draft.captions.append(self._caption(action))
            self._note(line, f"what {mention.name} says is read as a caption.")
            action = ""
        spoken = self.without_caption(line.with_text(action), draft)
        self._check_tags(spoken)
        action = ", ".join(filter(None, [remark, self.names.untag(tidy(spoken.text))]))
        source = AppearanceSource(line.number, own_line and line.number != draft.heading)
        draft.add(mention.name, Role(source, place, action, tidy(outfit)))
        return True

    def read_sentence(self, line: Line, draft: FrameDraft) -> None:
        self._check_tags(line)
        text, nobody = re.subn(r"(?i)\[ ?nc ?\]", "", plain_marks(line.text))
        if nobody:
            draft.scene.append(self.names.untag(tidy(text)))
            return
        sentence = read_sentence(tidy(line.text), self.names)
        self._check_spelling(line)
        draft.scene.append(sentence.scene)
        for name, action in sentence.actions.items():
            draft.add(name, Role(AppearanceSource(line.number, False), action=action))

    def without_caption(self, line: Line, draft: FrameDraft) -> Line:
        """Moves what follows "#" to the captions. "Room #7" and "#ff8800" are not captions."""
        marks = plain_marks(line.text)
        for mark in re.finditer(r"#(?![0-9a-fA-F]{6}\b(?<![a-fA-F]{6}))", marks):
            numbered = marks[mark.end() : mark.end() + 1].isdigit()
            before = marks[max(0, mark.start() - 12) : mark.start()]
            counted = re.search(r"(?i)\b(room|door|platform|number|no\.|flat|bus) ?$", before)
            if not numbered or (self.bracketed and not counted):
                draft.captions.append(self._caption(line.text[mark.end() :].strip()))
                return line.with_text(line.text[: mark.start()])
        return line

    def _caption(self, text: str) -> str:
        return self.names.untag(text.rstrip(" ;；") if self.semicolons else text)

    def _check_tags(self, line: Line) -> None:
        """[Mable] and @mable must be somebody. "[cat|dog]" and "[a:b:0.5]" are prompt syntax."""
        for tag in re.finditer(r"\[([^\[\]]{1,60})\]|(?<!\w)@(\w{1,60})", plain_marks(line.text)):
            typed = (tag[1] or tag[2]).strip()
            if is_name(typed) and not self.names.leading(line.text[tag.start() :][:100]):
                self.names.require(typed, line.number)

    def _check_speaker(self, line: Line) -> None:
        """A line like "Mable (left): rowing" is a character's, whoever Mable is."""
        marks = plain_marks(line.text)
        match = re.match(rf"([^():]{{1,60}}?) ?(\([^()]*\))?(?: as [^:]+)?({SEPARATOR}|$)", marks)
        if not match or not is_name(match[1]) or self.names.find(match[1]):
            return
        typed, placed = match[1], match[2] and read_place(match[2][1:-1], line.number)[0] != Place()
        speaks = ":" in match[3] and len(typed.split()) <= 3 and not typed[-1].isdigit()
        if placed or speaks or self.names.closest(typed, 0.75):
            self.names.require(typed, line.number)

    def _check_spelling(self, line: Line) -> None:
        """A sentence like "Mable rows" would otherwise lose Mabel, and draw the word."""
        subject = re.match(r"(\w{4,30}) \w+(?:s|ed|ing)\b", line.text)
        if not subject or not subject[1].istitle() or self.names.leading(line.text):
            return
        close = self.names.closest(subject[1], 0.8)
        if close and not setting_in(f"the {subject[1]}", self.names):
            raise StoryError(
                f"{subject[1]} is not in the cast. Did you mean {close}? If this line describes "
                'the scene, put "Setting:" before it.',
                line.number,
            )


def _is_speech(text: str) -> bool:
    return re.fullmatch(r'"[^"]+"[.;]?|「[^「」]+」|«[^«»]+»', plain_marks(text)) is not None
