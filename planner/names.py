"""Finds cast names in text: as whole words, in any case, with or without accents."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from .lines import plain_marks
from .story import StoryError

# Chinese, Japanese, Korean and Thai put no space after a name.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W{UNSPACED}]"
_EVERYDAY = (
    "amber angel art ash autumn basil bean bell berry bill blossom blue brook bud buttons chase "
    "cherry chip clay cliff cloud clover coral crystal daisy dawn dot drew dusty faith fern flash "
    "fluffy frank ginger grace grant grey hazel heather holly honey hope iris ivy jade joy june "
    "lily lucky maple mark may midnight misty moon moss olive pat patch peach pearl pebble penny "
    "pepper poppy rain ray red reed river rob rocky rose ruby rusty sage sandy scarlet shadow sky "
    "smoky snow snowy spot star stone storm summer sunny violet will willow winter a an i in on"
)
_NOT_ADJECTIVES = "and at by for from in near of on or to with as while where when that"


def fold(text: str) -> str:
    """Lower case without accents. Every character keeps its position."""
    if text.isascii():
        return text.lower()
    return plain_marks(text).translate({ord(c): _folded(c) for c in set(text) if c.isalpha()})


def _folded(char: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", char))
    letter = (base if all("\u0300" <= m <= "\u036f" for m in marks) else char).lower()[0]
    return {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}.get(letter, letter)


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return fold(name).removeprefix("the ")


@dataclass(frozen=True)
class Mention:
    name: str  # as the cast spells it
    start: int
    end: int  # with its brackets, without its 's
    tagged: bool
    possessive: bool


class Names:
    """The names of one cast."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key = {name_key(name): name for name in names}
        keys = "|".join(map(_whole_word, sorted(self._by_key, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(\[ ?|@)?(?:\bthe )?({keys})( ?\])?")

    def get(self, typed: str) -> str | None:
        return self._by_key.get(name_key(typed.strip(" []@")))

    def require(self, typed: str, line: int | None) -> str:
        name = self.get(typed)
        if name is None:
            close = self.closest(typed)
            fix = f"Did you mean {close}? If not, add" if close else "Add"
            raise StoryError(
                f'{typed} is not in the cast. {fix} a line "{typed}: what they look like" '
                'under "Cast", above the first frame.',
                line,
            )
        return name

    def closest(self, typed: str, cutoff: float = 0.6) -> str | None:
        key = name_key(typed)
        close = [k for k in self._by_key if key in k.split()]
        close = close or difflib.get_close_matches(key, self._by_key, 1, cutoff)
        return self._by_key[close[0]] if close else None

    def leading(self, text: str) -> Mention | None:
        match = self._pattern.match(fold(text[:100]))
        return self._mention(match) if match else None

    def find(self, text: str, with_article: bool = False) -> list[Mention]:
        """Every mention, less the everyday words: "a rose" is not Rose.

        `with_article` lets "a fox" match a name that is itself in lower case.
        """
        return [
            mention
            for match in self._pattern.finditer(fold(text))
            if (mention := self._mention(match)).tagged
            or (with_article and mention.name.islower())
            or not _is_everyday_word(text, match, mention.name)
        ]

    def untag(self, text: str) -> str:
        """Writes [pip] and @pip as Pip."""
        if not re.search(r"[\[@［【＠]", text):
            return text
        parts, at = [], 0
        for mention in self.find(text):
            if mention.tagged:
                glued = re.match(_LETTER, text[mention.end : mention.end + 1])
                parts += [text[at : mention.start], mention.name, " " if glued else ""]
                at = mention.end
        return "".join([*parts, text[at:]])

    def _mention(self, match: re.Match[str]) -> Mention:
        opener, text = match[1] or "", match.string
        bracketed = opener.startswith("[") and bool(match[3])
        start = match.start() + (0 if bracketed or opener == "@" else len(opener))
        end = match.end() if bracketed else match.end(2)
        owner = re.match(r"'s\b|的", text[end : end + 3]) or text[end - 1 : end + 2] == "s' "
        return Mention(self._by_key[match[2]], start, end, bracketed or opener == "@", bool(owner))


def _whole_word(key: str) -> str:
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, key[0]) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, key[-1]) else ""
    return before + re.escape(key) + after


def _is_everyday_word(text: str, match: re.Match[str], name: str) -> bool:
    if not text[match.start(2) : match.end(2)].islower():
        return False
    if match[2] in _EVERYDAY.split() and not name.islower():
        return True
    before = match.string[max(0, match.start() - 40) : match.start()]
    article = re.search(r"\b(?:an?|another|some) (?:([\w-]+) )?$", before)
    return article is not None and article[1] not in _NOT_ADJECTIVES.split()
