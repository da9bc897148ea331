"""Reads a sentence such as "@pip looks up at MABEL by the pond": who, doing what, and where."""

import re
from dataclasses import dataclass

from .lines import tidy
from .names import Mention, Names

_SETTINGS = (
    "airport alley attic autumn bakery bank barn bathroom bay beach bedroom bridge burrow cabin "
    "cafe camp campfire canyon castle cave cellar church city classroom cliff clearing coast "
    "corridor cottage countryside courtyard creek dark dawn deck den desert dock door doorway dusk "
    "evening factory fair farm field fire fireplace fog forest garage garden gate glade grass gym "
    "hall hallway harbor harbour hill hillside home hospital hotel house hut island jetty jungle "
    "kitchen lab laboratory lake lane lawn library lighthouse market marsh meadow midnight mist "
    "moon moonlight morning mountain museum nest night ocean office orchard palace park path pier "
    "planet playground pond pool porch rain reef restaurant river riverbank road roof rooftop room "
    "school sea ship shop shore sky snow space spaceship stage stair star station store storm "
    "stream street studio summer sunrise sunset swamp temple tent theatre tower town track trail "
    "train tree tunnel valley village waterfall window winter wood workshop yard zoo"
)
_PREPOSITIONS = (
    "in|into|inside|at|on|onto|by|near|beside|under|beneath|through|across|along|over|outside|"
    "around|behind|to|towards?|from|past|down|up|of"
)
_JOINER = r"(?:^|[,;.!?]|\b(?:and|while|as|but|then|when|whilst|until)) ?$"


@dataclass(frozen=True)
class Sentence:
    actions: dict[str, str]  # everyone present, in the order named
    scene: str


def read_sentence(text: str, names: Names) -> Sentence:
    """Each run of names that opens a clause does what follows it. Others are merely present."""
    mentions = [m for m in names.find(text) if not m.possessive]
    if not mentions:
        return Sentence({}, names.untag(text))
    groups = _groups(text, mentions)
    subjects = [g for g in groups if re.search(_JOINER, text[max(0, g[0].start - 8) : g[0].start])]
    deeds: dict[str, list[str]] = {mention.name: [] for mention in mentions}
    opening = text[: subjects[0][0].start] if subjects else text
    if not subjects or subjects[0] is not groups[0]:
        for name in {mention.name for mention in groups[0]}:
            deeds[name].append(_clause(names.untag(opening)))
        opening = ""
    for index, group in enumerate(subjects):
        end = subjects[index + 1][0].start if index + 1 < len(subjects) else len(text)
        clause = _clause(names.untag(text[group[-1].end : end]))
        for name in dict.fromkeys(mention.name for mention in group):
            deeds[name].append(clause)
    opening = _clause(names.untag(opening))
    setting = setting_in(names.untag(text[subjects[0][0].start :] if opening else text), names)
    actions = {name: ", ".join(filter(None, done)) for name, done in deeds.items()}
    return Sentence(actions, ", ".join(filter(None, [opening, setting])))


def _groups(text: str, mentions: list[Mention]) -> list[list[Mention]]:
    """Joins "Pip, Mabel and Otto"."""
    groups = [[mentions[0]]]
    for mention in mentions[1:]:
        between = text[groups[-1][-1].end : mention.start]
        if re.fullmatch(r",? ?(?:and|&|\+|和|与|と)? ?", between):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    return groups


def _clause(text: str) -> str:
    text = re.sub(r"\b(?:and|while|as|but|then|when|whilst|until) ?$", "", text.rstrip())
    return tidy(tidy(text).rstrip("."))


def setting_in(text: str, names: Names) -> str:
    """The phrases that name a place or a time of day, so that the background shows it too."""
    settings = set(_SETTINGS.split())
    found: list[str] = []
    for clause in re.split(r"[,;.!?]| (?:and|while|as|but|with|when|where|because) ", text):
        pieces = re.split(rf"(?i)\b({_PREPOSITIONS}) ", clause)
        phrases = zip(["", *pieces[1::2]], pieces[::2], strict=True)
        for preposition, phrase in phrases:
            if not preposition:  # "enters the forest": from the article on
                article = re.search(r"\b(?:the|an?) .*", phrase)
                phrase = article[0] if article else ""
            words = phrase.split()[:6]
            last = max(
                (i for i, w in enumerate(words) if {w.lower(), w.lower()[:-1]} & settings),
                default=None,
            )
            place = " ".join(words[: last + 1]) if last is not None else ""
            if place and all(mention.possessive for mention in names.find(place)):
                found.append(f"{preposition} {place}".strip() if found else place)
    return " ".join(found)
