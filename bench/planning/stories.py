"""The benchmark's stories and labels, and what counts as the right characters in a frame.

A label file has "key: value" lines, and then a line for each moment of the story:

    frames: 8
    cast: fox = fox, reynard; hens* = hen, hens
    notes: 12-20
    0: fox
    31: fox hens?

A moment starts at that word of the story, counted from 0, and lasts until the next. Whoever acts,
speaks or is handled in it must be shown. One marked ? is there too, and may be. Anyone else is
wrong. The cast gives the words by which a name is recognised; * marks a group, which may be listed
one by one. `notes` has the runs of words that are not for printing. A tale's labels also give its
`source`, `file`, `lines` and `sha256`, and none of its text.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from ...story.frames import Frame
from ...story.text import fold

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Moment:
    start: int  # in the story's letters
    end: int
    needed: frozenset[str]
    allowed: frozenset[str]


@dataclass(frozen=True)
class Story:
    key: str
    text: str
    frame_count: int
    cast: dict[str, tuple[str, ...]]
    groups: frozenset[str]
    moments: tuple[Moment, ...]
    is_tale: bool
    notes: frozenset[int]  # places in the story's letters

    def label_of(self, name: str) -> str | None:
        """By the longest of the accepted names within it, and of equals the last."""
        said = " {} ".format(" ".join(re.findall(r"\w+(?:'s)?", fold(name))))
        found = [
            (len(alias.split()), said.rindex(f" {alias} "), label)
            for label, aliases in self.cast.items()
            for alias in aliases
            if f" {alias} " in said
        ]
        return max(found)[2] if found else None

    def phantoms(self, names: Sequence[str]) -> list[str]:
        """Those who are nobody in the story, or somebody for the second time."""
        labels = [self.label_of(name) for name in names]
        return [
            name
            for index, (name, label) in enumerate(zip(names, labels, strict=True))
            if label is None or (label in labels[:index] and label not in self.groups)
        ]

    def is_right(self, names: Sequence[str], span: tuple[int, int]) -> bool:
        """Whether these are the people of one moment on the page, wherever its breaks fall."""
        shown = {self.label_of(name) for name in names}
        within = (m for m in self.moments if m.start < span[1] and span[0] < m.end)
        return not self.phantoms(names) and any(m.needed <= shown <= m.allowed for m in within)

    def printed(self, frames: Sequence[Frame]) -> Iterator[list[int]]:
        """The places of each frame's printed letters. It raises if one is new or out of order."""
        whole, at = letters(self.text), 0
        for frame in frames:
            places = list[int]()
            for own in (letters(line.text) for line in frame.lines):
                at = whole.index(own, at) + len(own)
                places += range(at - len(own), at)
            yield places

    def spans(self, frames: Sequence[Frame]) -> Iterator[tuple[int, int]]:
        """Where each frame's printed words lie. One with none takes up the gap around it."""
        whole = letters(self.text)
        found = [(own[0], own[-1] + 1) if own else None for own in self.printed(frames)]
        for index, span in enumerate(found):
            before = max((s[1] for s in found[:index] if s), default=0)
            yield span or (before, min((s[0] for s in found[index:] if s), default=len(whole)))


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def load_stories(tales: Path | None) -> list[Story]:
    """The model-written stories and, from a folder of Project Gutenberg's files, the tales."""
    written = [
        read_story(path, path.with_suffix(".txt").read_text("utf-8"))
        for path in sorted(HERE.glob("written/*.labels"))
    ]
    labelled = sorted(HERE.glob("tales/*.labels"))
    return written + ([read_story(p, _tale(p, tales)) for p in labelled] if tales else [])


def _fields(path: Path) -> dict[str, str]:
    rows = (row.partition(":") for row in path.read_text("utf-8").splitlines())
    return {key: value.strip() for key, colon, value in rows if colon and key[0] != "#"}


def _tale(labels: Path, folder: Path) -> str:
    fields = _fields(labels)
    path, (first, last) = folder / fields["file"], map(int, fields["lines"].split("-"))
    if not path.is_file():
        raise SystemExit(f"Put {fields['file']}, from github.com/{fields['source']}, in {folder}.")
    text = "\n".join(path.read_text("utf-8").split("\n")[first - 1 : last])
    if hashlib.sha256(text.encode()).hexdigest()[:16] != fields["sha256"]:
        raise SystemExit(f"Lines {fields['lines']} of {path} are not the text that was labelled.")
    return text


def read_story(labels: Path, text: str) -> Story:
    fields = _fields(labels)
    members = [member.strip().split(" = ") for member in fields["cast"].split(";")]
    cast = {label.rstrip("*"): tuple(fold(names).split(", ")) for label, names in members}
    groups = frozenset(label[:-1] for label, _ in members if label.endswith("*"))
    offsets = [0, *accumulate(len(letters(word)) for word in text.split())]
    rows = [(offsets[int(key)], who.split()) for key, who in fields.items() if key.isdigit()]
    ends = [*(start for start, _ in rows[1:]), offsets[-1]]
    moments = tuple(
        Moment(
            start,
            end,
            frozenset(label for label in who if not label.endswith("?")),
            frozenset(label.rstrip("?") for label in who),
        )
        for (start, who), end in zip(rows, ends, strict=True)
    )
    runs = (map(int, run.split("-")) for run in fields["notes"].split())
    notes = frozenset(at for first, last in runs for at in range(offsets[first], offsets[last + 1]))
    count = int(fields["frames"])
    return Story(labels.stem, text, count, cast, groups, moments, "file" in fields, notes)
