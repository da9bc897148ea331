"""The artist's words as numbered sentences. The model points at them, and never copies them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from ..importers.slugs import is_slug
from ..phrases import sentences_in
from ..script.typed import NEWLINE, WRAPPED, TypedLine, unshield

_SET_OFF = r">.*|//.*|\*[^*]+\*|_[^_]+_"


@dataclass(frozen=True)
class Sentence:
    text: str
    lead: str = "\n"  # what stood before it: nothing, a space, a line break or two
    speaker: str = ""
    is_aside: bool = False  # an art note, a heading or a cue: kept, but not printed
    is_cued: bool = False  # its speaker's name stands above it, as in a screenplay
    is_set_off: bool = False  # its line is a block quote, a comment, or all in italics
    is_context: bool = False  # a whole page, whose printed words are settled already


def sentences_of(lines: Sequence[TypedLine], story: str) -> list[Sentence]:
    """A dash that opens a line of `story` is a bullet to a script, but in prose it opens speech."""
    raw = re.split(NEWLINE, story)
    dashes = [re.match(r"\s*([–—] )", line) for line in raw]
    lines = [x.with_text(d[1] + x.text) if (d := dashes[x.number - 1]) else x for x in lines]
    marked = {x.number for x in lines if re.fullmatch(_SET_OFF, raw[x.number - 1].strip())}
    marked = marked if len(marked) < len(lines) else set()  # a whole story may be quoted
    runs, pairs = list[Sentence](), list(pairwise([TypedLine(0, "."), *lines]))
    broken = [
        not b.after_gap
        and b.text[0].islower()
        and a.text[-1] not in ".!?"
        and not (a.text.isupper() and a.after_gap)  # a speaker's cue
        and not (b.number in marked and re.match(r"\s*[>/]", raw[b.number - 1]))
        for a, b in pairs
    ]
    is_wrapped = any(broken)
    is_narrow = sum(broken) > 2 and all(len(line.text) < WRAPPED for line in lines)
    for (before, line), goes_on in zip(pairs, broken, strict=True):
        text, is_set_off = unshield(line.text), line.number in marked and not goes_on
        is_full = len(before.text) >= WRAPPED or (is_narrow and before.text[-1].islower())
        if before.is_heading and not line.is_heading:  # which opens this paragraph
            runs.append(Sentence(text, is_set_off=is_set_off))
        elif not runs or line.after_gap or line.after_rule or line.is_heading or is_slug(text):
            runs.append(Sentence(text, "\n\n", is_set_off=is_set_off))
        elif is_set_off != runs[-1].is_set_off:
            runs.append(Sentence(text, is_set_off=is_set_off))
        elif goes_on or _closes(runs[-1].text, text) or (is_wrapped and is_full):
            runs[-1] = replace(runs[-1], text=f"{runs[-1].text} {text}")
        else:
            runs.append(Sentence(text, is_set_off=is_set_off))
    return [sentence for run in runs for sentence in _split(run)]


def _closes(above: str, text: str) -> bool:
    return bool(re.search(r"\[[^\]]*$", above) and re.match(r"[^\[]*\]", text))


def _split(run: Sentence) -> Iterator[Sentence]:
    at = 0
    for stretch in re.split(r"(\[[^\[\]]+\])", run.text):
        for sentence in (
            [stretch] if stretch[:1] == "[" or is_slug(stretch) else sentences_in(stretch)
        ):
            for text in re.findall(r"\S.{0,700}(?= |$)|\S{1,700}", sentence.strip()):
                start = run.text.index(text, at)
                yield replace(run, text=text, lead=run.text[at:start] if at else run.lead)
                at = start + len(text)


def in_clauses(sentences: Sequence[Sentence], count: int) -> list[Sentence]:
    """Divides the longest sentences at a comma, as far as it takes to have `count`."""
    pieces = list(sentences)
    while 1 < len(pieces) < count:
        joints = (re.fullmatch(r"(.{15,}?[,;]) (.{15,})", piece.text) for piece in pieces)
        found = [(len(joint[0]), index, joint) for index, joint in enumerate(joints) if joint]
        if not found:
            break
        _, index, joint = max(found)
        pieces[index : index + 1] = replace(pieces[index], text=joint[1]), Sentence(joint[2], " ")
    return pieces


def natural_count(sentences: Sequence[Sentence]) -> int:
    """A frame to a paragraph, or else to a sentence; four for an idea."""
    paragraphs = sum(sentence.lead == "\n\n" for sentence in sentences)
    usual = min(paragraphs, 24) if paragraphs >= 3 else min(len(sentences), 12)
    return max(usual if len(sentences) >= 3 else 4, -(-len(joined(sentences).encode()) // 2000))


def parts_of(sentences: Sequence[Sentence], room: int, most: int) -> list[list[Sentence]]:
    """Runs of at most `most` sentences and, once numbered, `room` bytes."""
    parts, size = list[list[Sentence]](), room
    for sentence in sentences:
        cost = len(sentence.text.encode()) + 8
        if size + cost > room or len(parts[-1]) == most:
            parts, size = [*parts, []], 0
        parts[-1].append(sentence)
        size += cost
    return parts


def even_parts(sentences: Sequence[Sentence], room: int, most: int) -> list[Sequence[Sentence]]:
    """As many as `parts_of` makes, but alike in length, and cut between paragraphs if possible."""
    backwards = parts_of(sentences[::-1], room, most)  # shows how early each cut can be
    size, cuts = len(sentences) / len(backwards), [0]
    for index, earliest in enumerate(accumulate(map(len, backwards[:0:-1])), 1):
        latest = cuts[-1] + len(parts_of(sentences[cuts[-1] : cuts[-1] + most], room, most)[0])
        costs = {
            at: abs(at - index * size) + size / 4 * (sentences[at].lead != "\n\n")
            for at in range(earliest, latest + 1)
        }
        cuts.append(min(costs, key=costs.__getitem__))
    return [sentences[start:end] for start, end in pairwise([*cuts, len(sentences)])]


def joined(sentences: Sequence[Sentence]) -> str:
    return "".join(sentence.lead + sentence.text for sentence in sentences).strip()


def clipped(text: str, room: int) -> str:
    """For what a question only quotes as background."""
    return text.encode()[:room].decode(errors="ignore")
