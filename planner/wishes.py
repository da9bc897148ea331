"""What stands in parentheses after a name: a box in numbers, or words for position and size."""

import difflib
import re
from dataclasses import dataclass
from decimal import Decimal

from ..story.boxes import Box
from ..story.errors import StoryError
from ..story.text import excerpt

ACROSS = ("left", "centre", "right")
UPRIGHT = ("top", "bottom")
SIZES = ("small", "medium", "large", "full")
_SYNONYMS = (
    "center=centre middle=centre centred=centre centered=centre upper=top lower=bottom "
    "big=large huge=large closeup=large foreground=large tiny=small distant=small "
    "background=behind back=behind smaller=small larger=large"
)
_FILLERS = ("on", "the", "at", "in", "to", "and", "of", "side", "corner", "frame", "far", "size")
_SIDES = (*ACROSS, *UPRIGHT, "middle", "center")
_UNSEEN = r"v\.?o\.?|o\.?[scp]\.?|voice.?over|off(?:.?(?:panel|screen|stage|page))?|narrating"
# All that is no word, up to a remark: "0.1, 0.2, 0.5, 0.9" or "x=10% y=20% ...".
_NUMBERS = r"(?i)(?=[^\d]{0,4}\d[^,; ]*[,; ]+[^\d]{0,3}\d)(?:px|[^\W\d](?![^\W\d])|[\W\d])+"


@dataclass(frozen=True)
class Wish:
    """The artist's wish. Staging decides whatever it leaves open."""

    box: Box | None = None
    across: str = ""
    upright: str = ""
    size: str = ""
    behind: bool = False
    off: bool = False  # named, or heard, but not seen


def read_wish(text: str, line: int | None) -> tuple[Wish, str]:
    """The wish, and any words that are no part of it ("smiling"), for the action."""
    box, words, others = None, [], []
    if re.fullmatch(r"[^:]*: ?[\d.]+", text):
        return Wish(), f"({text})"  # a prompt weight
    text = re.sub(r"^(?=\d{1,2}(?:$|, [^\W\d]{2}))", "aged ", text)
    if numbers := re.match(_NUMBERS, text):
        box, text = _read_numbers(numbers[0].strip(" ,;").lower(), line), text[numbers.end() :]
    for part in filter(None, (part.strip() for part in re.split(r"[,;/]", text.lower()))):
        known = position_words(part, line)
        words += known
        others += [] if known else [part]
    across, upright, size = (_only(words, kind, line) for kind in (ACROSS, UPRIGHT, SIZES))
    if box and (across or upright or size):
        raise StoryError("a box is four numbers or words such as left, not both.", line)
    return Wish(box, across, upright, size, "behind" in words, "off" in words), ", ".join(others)


def position_words(part: str, line: int | None = None) -> list[str]:
    """["top", "left"] for "upper left corner"; nothing for a remark."""
    known = {word: word for word in (*ACROSS, *UPRIGHT, *SIZES, "behind", "off")}
    known |= dict(pair.split("=") for pair in _SYNONYMS.split())
    if re.fullmatch(_UNSEEN, part):
        return ["off"]
    typed = re.findall(r"[\w.]+", re.sub(r"close.up", "closeup", part))
    typed = [word for word in typed if word not in _FILLERS]
    odd = [word for word in typed if word not in known]
    if re.search(r"(?:left|right|top|bottom) to (?:left|right|top|bottom)", part):  # a movement
        return []
    if not odd:
        return [known[word] for word in typed]
    alike = [word for word in (*_SIDES, *SIZES, "behind") if word[0] == odd[0][0]]
    close = difflib.get_close_matches(odd[0][:20], alike, 1, 0.75) if len(odd) == 1 else []
    if re.fullmatch(r"[\d.% ]+", part) or (close and (len(typed) == 1 or close[0] in _SIDES)):
        hint = f"Did you mean {close[0]}?" if close else "Give four numbers, or words, not both."
        raise StoryError(f"{excerpt(part)} is not a position. {hint}", line)
    return []


def _only(words: list[str], kind: tuple[str, ...], line: int | None) -> str:
    found = list(dict.fromkeys(word for word in words if word in kind))
    if len(found) == 2:  # "middle left", "medium-large"
        found = [word for word in found if word not in ("centre", "medium")]
    if len(found) > 1:
        raise StoryError(f"the position says both {found[0]} and {found[1]}. Keep one.", line)
    return found[0] if found else ""


def _read_numbers(text: str, line: int | None) -> Box:
    numbers = re.findall(r"-?[0-9]*\.?[0-9]{1,400}", text[:2000])
    if len(numbers) != 4:
        numbers = re.findall(r"-?[0-9]+(?:[.,][0-9]+)?", text[:2000])
    if len(numbers) != 4:
        raise StoryError(
            f"the box {excerpt(text)} needs four numbers: left, top, right, bottom, "
            "such as (0.1, 0.2, 0.5, 0.9).",
            line,
        )
    values = [Decimal(number.replace(",", ".")) for number in numbers]
    if "px" in text or max(values) > 100:
        raise StoryError(
            f"the box {excerpt(text)} looks like pixels. Use fractions of the picture "
            "(0 to 1) or percent.",
            line,
        )
    if "%" in text or (max(values) > 2 and not any(0 < value < 1 for value in values)):
        values = [value / 100 for value in values]
    box = Box(*(float(value) for value in values))
    if not (0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1):
        raise StoryError(
            f"the box {excerpt(text)} does not fit the picture. Give left, top, right, bottom "
            "from 0 to 1, with right beyond left and bottom below top.",
            line,
        )
    return box


def write_box(box: Box) -> str:
    """Every digit of the box, and never an exponent, so that it reads back exactly."""
    return ", ".join(f"{Decimal(repr(abs(float(e)))):f}".removesuffix(".0") for e in box.edges)
