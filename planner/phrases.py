"""Sentences, and what one implies of its frame: a place, or a touch."""

import re
from difflib import get_close_matches
from itertools import pairwise

from ..story.errors import StoryError
from ..story.names import Names
from ..story.text import plain_marks
from ..story.words import SETTINGS

# "crouching", but not "something".
DOING = r"\w{3,}(?<!th)ing\b"
_WITHIN = "in|inside|outside|near|beside|under|beneath|through|across|along"
_PREPOSITIONS = f"{_WITHIN}|into|at|on|onto|by|over|around|behind|to|towards?|from|past|down|up|of"
# The verbs that join two bodies, under the tags that Pony and Illustrious know.
_TOUCHES = {
    "hug": r"hug(?:s|ged|ging)?|embrac\w+|cuddl\w+|snuggl\w+(?: with)?",
    "kiss": r"kiss\w*",
    "holding hands": r"hold\w* hands(?: with)?|hand in hand(?: with)?",
    "handshake": r"shak\w+ hands(?: with)?",
    "high five": r"high.fiv\w+",
    "dancing": r"danc\w+ with",
    "carrying": r"carr(?:y|ies|ied|ying)|lift\w*|hold(?:s|ing)?",
}


def place_in(text: str, names: Names) -> tuple[str, str]:
    """The phrases that name a place or a time of day; and the same, up to the words that do."""
    settings, whole, heads = set(SETTINGS.split()), list[str](), list[str]()
    for clause in re.split(r"[,;.!?]| (?:and|while|as|but|with|when|where|because) ", text):
        pieces = re.split(rf"(?i)\b({_PREPOSITIONS}) ", clause)
        goes_on = False
        for preposition, phrase in zip(["", *pieces[1::2]], pieces[::2], strict=True):
            if not preposition:  # "enters the forest": from the article on
                article = re.search(r"\b(?:the|an?) .*", phrase)
                phrase = article[0] if article else ""
            words = phrase.split()
            known = [i for i, w in enumerate(words[:6]) if {w.lower(), w.lower()[:-1]} & settings]
            cut = known[-1] + 1 if known else 0
            head, tail = " ".join(words[:cut]), re.split(DOING, " ".join(words[cut:]))[0].strip()
            tail = "" if _has_someone(tail, names) else tail
            if head and not _has_someone(head, names):
                heads.append(f"{preposition} {head}".strip() if heads else head)
                whole.append(f"{preposition if whole else ''} {head} {tail}".strip())
            elif goes_on and preposition == "of" and tail:
                whole.append(f"of {tail}")
            goes_on = bool(head) and not _has_someone(head, names) and tail == " ".join(words[cut:])
    named = [m.name for m in names.find(text) if names.things.get(m.name) == "place"]
    missing = [name for name in named if name not in (m.name for m in names.find(" ".join(whole)))]
    return ", ".join(filter(None, [*missing, " ".join(whole)])), " ".join(heads)


def guess_place(action: str, names: Names) -> str:
    """Whatever someone does something inside of, for a place that `place_in` does not know."""
    found = re.search(rf"\w (?:{_WITHIN}) ((?:an?|the) [^,;.!?]+)", action)
    if not found:
        return ""
    place = re.split(rf" (?:and|while|as|but|with) | {DOING} (?:an?|the) ", found[1])[0]
    return "" if _has_someone(place, names) else place


def _has_someone(text: str, names: Names) -> bool:
    return any(not (mention.possessive or mention.is_thing) for mention in names.find(text))


def touch_tag(text: str) -> str:
    return next((tag for tag, verb in _TOUCHES.items() if re.search(rf"\b(?:{verb})\b", text)), "")


def touch_in(action: str, names: Names) -> tuple[str, str]:
    """("hugs Ren", "Ren") for "hugs Ren tightly"; and ("hug", "") for two who "hug"."""
    verbs = "|".join(_TOUCHES.values())
    for mention in names.find(action):
        verb = re.search(rf"\b(?:{verbs}) $", action[max(0, mention.start - 24) : mention.start])
        if verb and not (mention.is_thing or mention.possessive):
            return verb[0] + mention.name, mention.name
    mutual = re.match(rf"(?:are )?(?:{verbs})(?= each other| (?:{_PREPOSITIONS}) |,|$)", action)
    return mutual[0] if mutual else "", ""


def sentences_in(text: str) -> list[str]:
    """Never splits inside a quotation, or after a title such as "Mr."."""
    marks = re.sub(r'"[^"]{1,600}"|«[^«»]{1,600}»|「[^「」]{1,600}」', _masked, plain_marks(text))
    cuts = [
        end.end()
        for end in re.finditer(r'[.!?…।؟]["\')]{0,2} ?', marks)
        if (end[0].endswith(" ") or text[end.start()] in "。！？")
        and not marks[end.end() : end.end() + 1].islower()
        and not re.search(
            r"\b(?:Mrs?|Ms|Dr|St|Sra?|Prof|Mme|[A-HJ-Z])$",
            marks[max(0, end.start() - 5) : end.start()],
        )
    ]
    return [part for a, b in pairwise([0, *cuts, len(text)]) if (part := text[a:b].strip())]


def _masked(quotation: re.Match[str]) -> str:
    return '"' + "Q" * (len(quotation[0]) - 3) + quotation[0][-2].replace('"', "Q") + '"'


def check_spelling(text: str, names: Names, line: int) -> None:
    """A sentence like "Pip and Mable play" would otherwise lose Mabel, and draw the word."""
    mentions = names.find(text)
    word = r"(?<![\w'’])([^\W\d]{4,30})\b"
    doubtful = [re.match(rf"{word}(?= \w+(?:s|ed|ing)\b| and )", text)]
    doubtful += re.finditer(rf"(?<=[a-z,] ){word}(?! [A-Z])", text) if mentions else []
    for found in {m[1]: m for m in doubtful if m and m[1].istitle()}.values():
        known = any(m.start <= found.start() < m.end for m in mentions) or names.get(found[1])
        close = None if known else names.closest(found[1], 0.8, whole=True)
        is_alike = close and get_close_matches(found[1], close.split(), 1, 0.7)  # not to an alias
        close = close if is_alike and not found[1].startswith(close or "") else None  # nor a plural
        if close and close not in names.things and not place_in(f"the {found[1]}", names)[0]:
            raise StoryError(
                f"{found[1]} is not in the cast. Did you mean {close}? If not, write the word "
                "in lower case.",
                line,
            )
