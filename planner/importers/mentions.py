"""The cast of a story that lists none: those whom its pictures name again and again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...story.names import Names
from ...story.subjects import Subject
from ...story.text import plain_marks
from ...story.words import SETTINGS, TITLES
from ..camera import shot_size
from ..lexicon import BEINGS
from ..prompts.nouns import short_noun
from ..script.grammar import SUBJECTS, Statement, is_name
from ..script.typed import shield, tidy, unshield
from .entries import is_look

NAMELESS = "A look with no name"  # the label of its note, until someone is found for it
NO_NAME = 'This look has no name, so it is not drawn. Type "Name: look" under "Cast".'
_NAMED = "There is no Cast list, so those whom the pictures keep naming make the cast."
_INTRODUCED = "The look is taken from the words beside the name. A line under Cast replaces it."
_GIVEN = "The look that has no name is given to {}."
_EVERYWHERE = "No picture names {}, who is therefore shown in all of them."
_NAME = r"(?:(?:Mrs?|Ms|Dr)\. )?[A-Z][a-z]+(?:-[A-Za-z][a-z]*)?"
_NAMES = rf"(?<![\w'.-])(?!(?:The|An?) )({_NAME}(?: {_NAME}){{0,2}})(?![\w-])"
_VERB = r"(?:\w+ly )?(?:[a-z]{2,}(?:s|ing|ed)|is)\b"
_ACTS = rf"(?: \([^()]*\))?(?:,? and [A-Z]|, [A-Z]\w+,? and |, an? | {_VERB})| \([a-z]+ [^()]+\)"
_BEFORE = (" and ", " named ")
_OBJECT = r"\b(?:with|of|for|by|on|some|\w{3,}(?:s|ing|ed)) $"
_WHERE = r"\b(?:an?|the|in|at|into|across|over|through|inside|outside|[a-z]+-[a-z]+) $"
_DRESSED = r"(?:,? (?:with|in|wearing) [^.,;]{3,120})*"
_CALLED = r"(?i)\b(an? [^.:;]{3,80}?),? (?:named|called) $"
_BESIDE = (
    r" \(([^()]{2,300})\)| ?— ?([^—.]{8,300})[—.]|"
    r"(?: [A-Z][a-z]+)? is (?:[^.]{0,120}\. S?[Hh]e is )?((?:an? |wearing )[^.;]{8,300})|"
    r", (wearing [^.;]{3,120}?)(?:, [a-z]+s\b(?! and)|\.)|"
    rf", ((?:an? |(?=[a-z-]+ [a-z]+ (?:with|in) ))[^.,;]{{3,120}}{_DRESSED})[,.]"
)
_MOST = 24


def with_implied_cast(
    front: Sequence[Statement], said: Sequence[Statement], by_mentions: bool = True, above: str = ""
) -> list[Statement]:
    """`front`, with the characters and looks that the frames' statements imply.

    `above` is the text around the frames, which may describe someone in passing.
    """
    texts = [(s.line, plain_marks(unshield(s.text))) for s in said if s.text]
    known = Names.of([Subject(s.name, "") for s in front if s.kind in SUBJECTS])
    found = [
        Statement("character", "", name, line=line, guess=_NAMED)
        for name, line in (_recurring(said, texts).items() if by_mentions else ())
        if not known.find(name)
    ]
    front = [*front, *found[:_MOST]]
    names = Names.of([Subject(s.name, "") for s in front if s.kind == "character"])
    drawn = {s.line for s in said if s.kind in ("scene", "appear") and s.text}
    pictures = [text for line, text in texts if line in drawn]
    others = [text for line, text in texts if line not in drawn]
    looks = {  # the fullest, of those in pictures if there are any
        name: look
        for group in (others, [plain_marks(above)], pictures)
        for name, look in sorted(introductions_in(group, names), key=lambda found: len(found[1]))
    }
    front = [
        replace(s, text=shield(looks[s.name]), guess=_INTRODUCED)
        if s.kind == "character" and s.guess and not s.text and s.name in looks
        else s
        for s in front
    ]
    named = Counter(name for _, text in texts for name in {m.name for m in names.find(text)})
    frames = sum(s.kind in ("page", "panel") for s in said)
    return _with_nameless(
        front, [name for name, count in named.most_common() if count > frames / 2]
    )


def with_lone_character(front: Sequence[Statement], said: Sequence[Statement]) -> list[Statement]:
    """A story that gives one look with no name, and never names its owner, is all about them."""
    owner = next((s.name for s in front if s.guess == _GIVEN.format(s.name)), "")
    if not owner or any(s.kind == "appear" and s.name == owner for s in said):
        return list(said)
    seen = Statement("appear", name=owner, guess=_EVERYWHERE.format(owner))
    return [
        each for s in said for each in (s, replace(seen, line=s.line)) if each is s or s.is_frame
    ]


def _recurring(said: Sequence[Statement], texts: Sequence[tuple[int, str]]) -> dict[str, int]:
    """Those who do something in two frames, or in one if they also speak; with their first line."""
    whole = "\n".join(text for _, text in texts)
    speakers = {s.name.title() for s in said if s.kind in ("speech", "thought")}
    acts, places = _deeds(said, _proper_words(whole) | {w for s in speakers for w in s.split()})
    found: dict[str, int] = {}
    for name in sorted(filter(_may_be_someone, acts), key=len, reverse=True):
        # "Ann Lee" takes over what "Ann" does, unless it came up only once, as "Poor Ann" may.
        forms = [other for other in acts if other and {*other.split()} <= {*name.split()}]
        frames = {frame: line for form in forms for frame, line in acts[form].items()}
        is_part = any({*name.split()} <= {*longer.split()} for longer in found)
        is_own = len(acts[name]) > 1 or len(forms) == 1 or name in speakers
        if is_own and not is_part and len(frames) + (name in speakers) > max(1, places[name]):
            found[_in_full(name, whole)] = min(frames.values())
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _proper_words(text: str) -> set[str]:
    """Those that keep their capital in mid-sentence more often than they lose it."""
    common = Counter(re.findall(r"\b[a-z]+\b", text))
    proper = Counter(
        re.findall(r"(?<=[a-z,] )[A-Z][a-z]+|[A-Z][a-z]+(?='s\b|(?: \(|, )an? )", text)
    )
    return {word for word, count in proper.items() if count > common[word.lower()]}


def _deeds(
    said: Sequence[Statement], proper: set[str]
) -> tuple[dict[str, dict[int, int]], Counter[str]]:
    """For each name, its line in each frame where it acts; and how often it is a place or thing."""
    frame, acts, things = 0, dict[str, dict[int, int]](), Counter[str]()
    for each in said:
        frame += each.is_frame
        text = plain_marks(unshield(each.text)) if each.kind in ("scene", "appear") else ""
        for match in re.finditer(_NAMES, text):
            words = match[1].replace("-", " ").split()
            while words and words[0] not in proper and not _is_title(words):
                words.pop(0)  # the capital that opens a sentence
            name = match[1][match[1].index(words[0]) :] if words else ""
            before, after = text[: match.start()][-24:], text[match.end() :]
            is_being = bool(words) and words[-1].lower() in BEINGS
            # In "with Christmas lights", the word after the name is no verb.
            is_adjective = re.search(_OBJECT, before) and re.match(r" [a-z]+s\b", after)
            if is_adjective or (re.search(_WHERE, before, re.I) and not is_being):
                things[name] += 1
            elif re.match(_ACTS, after) or before.endswith(_BEFORE):
                acts.setdefault(name, {}).setdefault(frame, each.line)
    return acts, things


def _in_full(name: str, text: str) -> str:
    fuller = Counter(re.findall(rf"(?<=[a-z,] ){_NAME} {re.escape(name)}\b", text))
    return next((full for full, n in fuller.most_common(1) if n > 1 and is_name(full)), name)


def _is_title(words: Sequence[str]) -> bool:
    return len(words) > 1 and words[0].lower().rstrip(".") in TITLES.split()


def _may_be_someone(name: str) -> bool:
    is_place = name.lower().split()[-1:] in ([word] for word in SETTINGS.split())
    return len(name) > 2 and is_name(name) and not is_place and not shot_size(f"{name} shot")


def introductions_in(texts: Sequence[str], names: Names) -> Iterator[tuple[str, str]]:
    """ "Pip (a small hedgehog)", "Pip, a small hedgehog," or "a small hedgehog named Pip"."""
    for text in texts:
        for mention in (m for m in names.find(text) if not m.possessive):
            before = re.search(_CALLED, text[: mention.start][-100:])
            after = re.match(_BESIDE, text[mention.end :])
            if before:
                yield mention.name, before[1] + next(re.finditer(_DRESSED, text[mention.end :]))[0]
            look = next(filter(None, after.groups()), "") if after else ""
            is_set_off = after and after[1] and re.match("an? ", look)
            if is_set_off or is_look(look):
                yield mention.name, tidy(look)


def _with_nameless(front: Sequence[Statement], leads: Sequence[str]) -> list[Statement]:
    """A look with no name is of whoever it opens with, or is named in most frames."""
    note = next((s for s in front if s.kind == "field" and s.name == NAMELESS), None)
    cast = [s for s in front if s.kind == "character"]
    if note is None or not all(s.guess for s in cast):
        return list(front)
    look = unshield(note.text)
    if sum(member.name in look for member in cast) > 1:  # it is about several
        return list(front)
    opening = re.match(rf"(?!(?:The|An?) )({_NAME}) (?!an? |the )[a-z]", look)
    own = [s.name for s in cast if look.startswith(s.name)]
    name = [*own, *leads, short_noun(look).title() or (opening[1] if opening else "Hero")][0]
    owner = Statement("character", note.text, name, line=note.line, guess=_GIVEN.format(name))
    return [owner if s is note else s for s in front if s.kind != "character" or s.name != name]
