"""Lines near a cast list that only look like entries, and things that a document says twice."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...story.names import Names, name_key
from ...story.plan import MAX_CAST
from ...story.subjects import Subject
from ..script.grammar import SUBJECTS, Statement
from ..script.typed import TypedLine
from .entries import is_look
from .imported import UNUSED
from .vocabulary import labelled

_UNNAMED = "No frame names this, so it is left out of the cast."
_TWICE = "This was said above, so it is kept as a note."
_Lines = Mapping[int, TypedLine]


def without_strays(said: Sequence[Statement], lines: _Lines, story: str) -> list[Statement]:
    """Leaves out entries that no frame names, where they are hardly characters.

    Such are the lines of "## Character arc", and a line below the end of a list's bullets.
    """
    cast = [s for s in said if s.kind == "character"]
    if len(cast) > 2 * MAX_CAST:  # it is refused, whatever is left out
        return list(said)
    aliases = {c.name: tuple(s.text for s in said if _is_alias(s, c)) for c in cast}
    names = Names.of([Subject(c.name, c.text, aliases=aliases[c.name]) for c in cast])
    named = {mention.name for mention in names.find(story)}
    titles = [s.line for s in said if s.kind == "skip" and (not s.guess or lines[s.line].level)]
    lists: dict[int, list[Statement]] = {}
    for member in cast:
        lists.setdefault(bisect(titles, member.line), []).append(member)
    strays: set[Statement] = set()
    for number, members in lists.items():
        sure = [m for m in members if m.name in named or is_look(m.text)]
        likely = [m for m in members if m in sure or not m.text.isascii()]
        is_loose = number > 0 and not labelled(lines[titles[number - 1]].text)
        if is_loose and 3 * len(likely) < len(members) + 1:
            strays |= {*members} - {m for m in members if m.name in story}
        for above, member in pairwise(members):
            line = lines[member.line]
            is_apart = (
                line.after_gap and lines[above.line].is_item and not (line.is_item or line.level)
            )
            strays |= {member} if is_apart and named and member not in sure else set()
    return [
        Statement("skip", line=each.line, guess=_UNNAMED) if entry[0] in strays else each
        for entry in _entries(said)
        for each in entry
    ]


def without_repeats(said: Sequence[Statement], lines: _Lines) -> list[Statement]:
    """Of two titles, styles or looks that stand apart, the first counts."""
    if any(s.kind == "title" and not s.guess for s in said):
        said = [
            replace(s, kind="skip", guess=UNUSED) if s.kind == "title" and s.guess else s
            for s in said
        ]
    firsts: dict[str, int] = {}
    result, run = list[Statement](), 0  # where the lines of one kind last began
    for head, *rest in _entries(said):
        is_subject = head.kind in SUBJECTS
        key = name_key(head.name) if is_subject else f":{head.kind}"
        goes_on = bool(result) and (is_subject or result[-1].kind == head.kind)
        run = run if goes_on and not lines[head.line].level else len(result)
        first = firsts.setdefault(key, len(result))
        if first >= run or not (is_subject or head.kind in ("title", "style")):
            result += [head, *rest]
        elif is_subject and not result[first].text:
            result[first] = replace(result[first], text=head.text)
            result += [Statement("more", line=s.line) for s in (head, *rest)]
        else:
            note = Statement("field", head.text, "Notes", guess=_TWICE)
            result += [
                replace(note, text=note.text * (s is head), line=s.line) for s in (head, *rest)
            ]
    return result


def _is_alias(said: Statement, member: Statement) -> bool:
    return said.kind == "alias" and said.name == member.name


def _entries(said: Sequence[Statement]) -> Iterator[list[Statement]]:
    """Each statement, with those that only add to it."""
    entry: list[Statement] = []
    for each in said:
        adds = each.kind in ("more", "field") or (each.kind == "alias" and entry[:1] != [])
        if entry and not (adds and entry[0].kind in SUBJECTS):
            yield entry
            entry = []
        entry.append(each)
    yield from [entry] * bool(entry)
