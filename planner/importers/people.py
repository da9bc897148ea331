"""Reads a line that opens with a name: "Pip (left) as a knight: waving", or "PIP: Hello"."""

import re
from dataclasses import dataclass

from ...story.errors import StoryError
from ...story.names import Names
from ...story.subjects import outfit_key
from ...story.text import plain_marks
from ..phrases import DOING
from ..script.grammar import Statement, is_name
from ..script.labels import SEPARATOR, split_at_separator
from ..script.typed import TypedLine, tidy
from ..wishes import ACROSS, SIZES, UPRIGHT, Wish, read_wish
from .sentences import shown_in
from .slips import check_marks
from .speech import could_be_said, is_quoted, is_speech, split_printed

_SAID = "Read as speech, so it is printed and not drawn."
_DONE = "Read as an action, so it is drawn and not printed."
_POSITIONS = "|".join((*ACROSS, *UPRIGHT, *SIZES))
_UNPAIRED = rf"(?i) ?(?:\((?=[\d.]+[,; %]|(?:{_POSITIONS})\b)[^)]*$|[\d., ;%]+\))"
_MANNER = r"(?i)cont(?:'d|inued|\.)|thought\w*(?: b\w+)?|think\w*"


@dataclass(frozen=True)
class PersonLine:
    name: str
    in_cast: bool
    shouted: bool  # typed in capitals, as a screenplay names its speakers
    wish: Wish
    remark: str  # the rest of the parentheses: "smiling"
    outfit: str
    verb: str  # "says" or "thinks"
    words: str

    @property
    def manner(self) -> str:
        thinks = self.verb == "thinks" or re.search(r"\b(?:thought|think)", self.remark)
        return "thought" if thinks else "speech"

    @property
    def is_cue(self) -> bool:
        """A bare name in capitals, whose words are on the next line."""
        return self.shouted and not (self.words or self.outfit or self.wish.box or self.wish.across)


def split_person(line: TypedLine, names: Names, anyone: bool = False) -> PersonLine | None:
    """With `anyone`, a speaker need not be in the cast."""
    mention, marks = names.leading(line.text), plain_marks(line.text)
    stranger = re.match(r"(\w[^:()]{0,30}?)(?= ?(?:\([^()]*\))?(?: says| thinks)?:)", marks)
    if mention and not (mention.start or mention.possessive):
        name, typed = mention.name, line.text[: mention.end]
    elif anyone and stranger and is_name(stranger[1]):
        name, typed = stranger[1].title(), stranger[1]
    else:
        return None
    placed = re.match(r" ?,? ?(?:\(([^()]*)\)|\[([-\d.,;% ]+)\])", marks[len(typed) :])
    if not placed and re.match(_UNPAIRED, marks[len(typed) :]):
        raise StoryError(f"put {name}'s position in a pair of parentheses.", line.number)
    rest = line.text[len(typed) + (placed.end() if placed else 0) :]
    parts = _outfit_verb_words(rest, bool(placed), names)
    if parts is None or names.things.get(name) == "place":
        return None
    wish, remark = read_wish(placed[1] or placed[2] or "" if placed else "", line.number)
    if (name, outfit_key(remark)) in names.looks and not parts[0]:  # "Pip (bedtime): yawning"
        parts, remark = (remark, *parts[1:]), ""
    shouted = typed.isupper() and typed != name
    return PersonLine(name, bool(names.get(name)), shouted, wish, remark, *parts)


def _outfit_verb_words(rest: str, placed: bool, names: Names) -> tuple[str, str, str] | None:
    """None if the line goes on as a sentence."""
    marks = plain_marks(rest)
    if verb := re.match(r" (says|thinks) ?: ?", marks):
        return "", verb[1], rest[verb.end() :]
    dressed = re.match(r"(?i),? ?as ", rest)
    if dressed and (placed or re.search(r"(?i)^,? ?as (?:an? |\w+$)|:| [-–—] |—", marks)):
        outfit, words = split_at_separator(rest[dressed.end() :]) or (rest[dressed.end() :], "")
        return outfit, "", words
    if separator := re.match(SEPARATOR, marks):
        return "", "", rest[separator.end() :]
    return None if tidy(rest) and (not placed or shown_in(rest, names)) else ("", "", rest.strip())


def read_person(
    who: PersonLine, line: TypedLine, names: Names, spoken: bool, talkative: bool, told: bool
) -> list[Statement]:
    """`spoken` if a label says that this is speech; `talkative` if most such lines here are;
    `told` in a manuscript."""
    likely = could_be_said(who.words)
    marked = who.verb or who.wish.off or is_quoted(who.words)
    sure = spoken or marked or (likely and (who.shouted or who.manner == "thought"))
    says = bool(who.words and (sure or is_speech(who.words) or (talkative and likely)))
    speaks = says or who.is_cue
    remark = tidy(re.sub(_MANNER, "", who.remark)) if speaks else who.remark
    guess = "" if sure and who.in_cast else _SAID
    said = [Statement(who.manner, names.untag(who.words), who.name, guess=guess)] * says
    is_seen = who.in_cast and not (who.wish.off and speaks)
    if remark and (not is_seen or (speaks and not re.match(DOING, remark))):  # "(whisper)"
        said, remark = [*said, Statement("field", f"{who.name} ({remark})", "Notes")], ""
    if not is_seen:
        return said
    action, printed = split_printed("" if says else who.words, names, speaker=who.name)
    check_marks(line.with_text(action), names)
    among_words = (
        (talkative or told) and who.wish == Wish() and not re.match(f"{DOING}|\x02|$", action)
    )
    doubtful = among_words or (action.endswith((".", "…", "—")) and (likely or talkative))
    action = ", ".join(filter(None, [remark, names.untag(tidy(action))]))
    seen = Statement("appear", action, who.name, tidy(who.outfit), who.wish, guess=_DONE * doubtful)
    return [seen, *said, *printed]


def roll_call(line: TypedLine) -> list[TypedLine]:
    """The parts of "Pip (left, small), Mabel and Otto"."""
    if re.fullmatch(r"(?i)(none|nobody|no one|n/a|-)?(?: ?\(.*\))?\.?", line.text):
        return []
    marks = re.sub(r"\([^()]*\)", lambda m: "_" * len(m[0]), plain_marks(line.text))
    pieces = re.finditer(r"[^,;&/+]+", marks.replace(" and ", ",,,,,"))
    parts = (line.with_text(line.text[p.start() : p.end()].rstrip(". ")) for p in pieces)
    return [part for part in parts if part.text]
