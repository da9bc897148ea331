"""One line of a list of subjects: a name with its look, or a detail of the one above."""

import re

from ...story.names import UNSPACED
from ...story.text import fold, plain_marks
from ...story.words import NOT_KINDS
from ..lexicon import BEINGS
from ..script.grammar import Statement, is_name
from ..script.headings import FRAME_WORDS
from ..script.labels import split_at_separator
from ..script.typed import tidy
from .vocabulary import kind_of, spaced

_WHOLE_LOOK = "appearance|looks?|description|species|race|visuals?|physical|prompt|design"
_PART_OF_LOOK = (
    "clothes|clothing|outfit|costume|wardrobe|age|hair|eyes?|skin|fur|build|gender|colou?rs?|features|"
    "accessories|face|body"
)
_NO_LOOK = "personality|role|traits|notes?|voice|motivation|goal|arc|backstory|relationships?"
_TRAITS = frozenset([*NOT_KINDS.split(), "wearing"])
NO_LOOK = "Kept as a note, since it does not say how someone looks."
_FORMS = (r"\[([^\[\]]+)\](.*)", r"@([^\s:]+) (?![^:]{0,40}:)(.*)", r"([^():]+)(\(.*\))[.;]?")
_SENTENCE = r"([^,:]{1,60}?)(?:,| is| was) ((?:an?|the) .*)"


def read_entry(text: str, listed: bool = False) -> list[Statement]:
    """Reads "Pip: a hedgehog" and its kin. `listed` is for lines known to be in a list."""
    marks = plain_marks(text)
    forms = (re.fullmatch(form, marks) for form in (*_FORMS, *[_SENTENCE] * listed))
    found = [(m[1], text[m.start(2) : m.end(2)]) for m in forms if m]
    if parts := split_at_separator(text):
        name, bracket, aside = plain_marks(parts[0]).partition("(")
        found.insert(len(found) * text.startswith("["), (name, f"{bracket}{aside} {parts[1]}"))
    for typed, rest in found:
        name, alias = tidy(typed).removeprefix("@"), ""
        if inner := re.fullmatch(r"\(([^()]*)\)(?: (.*))?|\((.*)\)", tidy(rest)):
            aside = inner[1] or inner[3] or ""
            alias = (
                aside
                if aside.istitle() and is_name(aside) and not re.search(f"[{UNSPACED}]", aside)
                else ""
            )
            rest = ", ".join(filter(None, ["" if alias else with_age(aside), inner[2]]))
        if is_name(name) and (len(name.split()) <= 5 or listed and name.istitle()):
            name, *others = name.split(" / ")
            aliases = [Statement("alias", each, name) for each in [*others, alias] if is_name(each)]
            return [Statement("character", tidy(rest), name), *aliases]
    return []


def with_age(aside: str) -> str:
    """ "aged 34, tall" for the "34, tall" beside a name."""
    return re.sub(r"^(?=\d{1,2}(?:,|$))", "aged ", aside)


def read_listed(text: str) -> list[Statement]:
    """An entry in a list, which may be only a name."""
    return read_entry(text, listed=True) or read_entry(f"{text}:")


def read_entries(text: str) -> list[list[Statement]]:
    """Reads "Pip (a hedgehog), Mabel (a duck)", or only their names. A bad one is empty."""
    commas = ";" if re.search("[:;]", text) else r"(?:,? and |,)(?![^()]*\))"
    pieces = filter(None, map(str.strip, re.split(commas, plain_marks(text).rstrip("."))))
    return [read_listed(piece) for piece in pieces]


def is_about_pages(name: str) -> bool:
    """ "Volume 2" or "Splash Page", which a story mentions as it would a character."""
    return bool(re.search(rf" \d+\b|^p\d+$|\b(?:{FRAME_WORDS})s?\b", fold(name)))


def is_being(text: str) -> bool:
    return not BEINGS.isdisjoint(re.findall(r"\w+", text.lower()))


def is_look(text: str) -> bool:
    """Whether it names a being, or two such things as hair, clothes and colours."""
    return is_being(text) or has_traits(text)


def has_traits(text: str) -> bool:
    return len({*re.findall(r"\w+", text.lower())} & _TRAITS) > 1


def describes(entry: Statement) -> bool:
    """Tells "Pip: a hedgehog" from the dialogue "PIP: Good morning!"."""
    text = entry.text
    opening = bool(re.match(r"(?i)an? ", text)) or (text[:1].isalnum() and not text[0].isupper())
    return opening and not text.endswith(("!", "?"))


def part_of_look(label: str, value: str) -> str | None:
    """ "brown hair" for "Hair: brown". None for a label that is not about the look."""
    key = fold(spaced(label))
    if not re.search(rf"\b(?:{_WHOLE_LOOK}|{_PART_OF_LOOK})\b", key):
        return None
    if key == "age" and value[:1].isdigit():
        return f"aged {value}"
    part = re.search(r"\b(?:hair|eyes?|skin|fur)\b", key)
    first, *more = re.split(r"(?=,| \(| with )", value, maxsplit=1)
    is_bare = part and part[0] not in value.lower() and 0 < len(first) < 40
    return f"{first} {part[0]}{''.join(more)}" if part and is_bare else value


def look_in(label: str, value: str) -> str | None:
    """As `part_of_look`, but a label that tells nothing leaves it to the words after it."""
    is_other = re.search(rf"\b(?:{_NO_LOOK})\b", fold(label)) or kind_of(label) == "field"
    own = part_of_look(label, value)
    return value if own is None and not is_other and has_traits(value) else own


def is_detail(label: str, value: str) -> bool:
    """In a plain list "Hair: brown" is about the one above, and "Bright Eyes: a rabbit" is not."""
    if re.fullmatch(rf"(?:\w+ )?(?:{_WHOLE_LOOK})|outfit|clothes|clothing|role", fold(label)):
        return True
    somebody = re.match("\x02|an? |$", value)
    return not somebody and bool(re.fullmatch(f"{_PART_OF_LOOK}|{_NO_LOOK}", fold(label)))
