"""Numbered lines of a story, freed of what word processors and chat assistants add."""

import re
from dataclasses import dataclass, replace

from ...story.errors import StoryError
from ...story.plan import MAX_LINES, MAX_TEXT
from ...story.text import one_line, plain_marks

NEWLINE = r"\r\n|\r|\n"
WRAPPED = 45  # characters: a shorter line was ended on purpose
_LITERAL = r"(?:(?<=: )|(?<=:\*\* )|(?<= as ))`((?:[^`]|``)+)`(?=:| ?;?$)"
_EMOJI = r"[\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d]{1,8} ?"
_BULLET = r"(?:> ?)*(?:(#{1,6}) ?(?=\D)|(#{1,6}) |[-*+–—] (?:\[[x ]\] )?|[•◦▪·‣] ?|-(?=[^\W\d]))?"


@dataclass(frozen=True)
class TypedLine:
    number: int  # from 1, as a text box counts
    text: str  # without bullets and emphasis; backticked text is shielded
    level: int = 0  # of a Markdown heading; 7 for a line all in bold
    after_gap: bool = False
    after_rule: bool = False  # follows a horizontal rule or a code fence
    is_cell: bool = False  # of a table, with its column for a label
    indent: int = 0
    is_item: bool = False  # has a bullet

    @property
    def is_heading(self) -> bool:
        return 0 < self.level < 7

    def with_text(self, text: str) -> "TypedLine":
        return replace(self, text=text.strip())


def split_lines(text: str) -> list[TypedLine]:
    """The lines that say something."""
    if len(text) > MAX_TEXT:
        raise StoryError(
            f"The story has {len(text):,} characters, and the limit is {MAX_TEXT:,}. "
            "Split it into chapters."
        )
    lines: list[TypedLine] = []
    gap = rule = False
    for number, raw in enumerate(re.split(NEWLINE, text), start=1):
        body, level = undecorated(raw)
        if re.fullmatch(
            r"(```|~~~)[\w -]*|:::.*|</?(?:div|p|center|details|hr)\b[^<>]*>|[-=*_~|:—– ]{3,}",
            one_line(raw),
        ):
            rule = True
        elif not body.strip(" ;；"):
            gap = True
        elif len(lines) == MAX_LINES:
            raise StoryError(f"a story can have {MAX_LINES:,} lines. Split it up.", number)
        else:
            is_item = re.match(r"\s*[-*+•] ", raw) is not None
            lines.append(TypedLine(number, body, level, gap, rule, False, _indent(raw), is_item))
            gap = rule = False
    if 2 * sum(line.text.endswith((";", "；")) for line in lines) > len(lines):  # out of habit
        return [line.with_text(line.text.rstrip(";；")) for line in lines]
    return lines


def _indent(raw: str) -> int:
    spaced = raw[:200].expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def undecorated(raw: str) -> tuple[str, int]:
    """A line's words, and its level as a heading."""
    text = re.sub(_LITERAL, lambda m: shield(m[1].replace("``", "`")), one_line(raw))
    mark = next(re.finditer(_BULLET, text))
    text = text[mark.end() :]
    level = len(mark[1] or mark[2] or "") or 7 * bool(re.fullmatch(r"\*\*[^*]+\*\*:?", text))
    if level or re.match(r"[^\w\x00-\x7f“‘「«【（［＠]{1,4} ?\*\*", text):
        text = re.sub(r"^[^\w\[(@*\"“'‘《「]+", "", text)  # an emoji before the words
    text = re.sub(r"\\(?=[\[\]#.*_-])", "", text)
    text = re.sub(r"(?<![A-Za-z])\*\*((?:[^*]|\*(?!\*))+)\*\*", r"\1", text)
    # "__hats__" within a line is a wildcard, and no emphasis.
    text = re.sub(r"^__([^_]+)__|(?<!\w)__([^_ ]+ [^_]+)__(?!\w)", r"\1\2", text)
    text = re.sub(r"(?<![\w*])([*_`])(?=[^\s*_`])([^*_`]+)(?<=\S)\1(?![\w*])", r"\2", text)
    text = without_html(re.sub(r"(?<!!)\[([^\[\]]+)\]\(https?:[^() ]*\)", r"\1", text))
    text = re.sub(rf"^{_EMOJI}(?=\w[^:]{{0,40}}:)", "", text)
    return " ".join(text.split()), level


def without_html(text: str) -> str:
    """Without the tags for emphasis and line breaks."""
    for tag in set(re.findall(r"</(em|strong|[biu]|span|mark|small)>", text)):  # not "Press <b>"
        text = re.sub(rf"</?{tag}(?: \w+=[^<>]*)?>", "", text)
    return re.sub(r"(?i:<br ?/?>)|</?p(?: \w+=[^<>]*)?>", " ", text)


def tidy(text: str) -> str:
    """Text for the image model, without the separators that were typed around it."""
    spaced = " ".join(plain_marks(re.sub(r"(?<=[，、；])", " ", text)).split())
    if not re.match(r"[:;][\w()<>|/](?!\w)", spaced):  # ":o" is a face
        spaced = spaced.lstrip(" ;,:–—")
    return spaced.rstrip(" ;,:–—").removeprefix("- ")


def as_literal(text: str) -> str:
    """Backticks make the reader take a value exactly as it stands."""
    return "`" + text.replace("`", "``") + "`"


def shield(text: str) -> str:
    """Hides text from every rule of the reader, until `unshield`."""
    return f"\x02x{text.encode().hex()}x\x03" if text else ""


def is_shielded(text: str) -> bool:
    return re.fullmatch("\x02x[0-9a-f]+x\x03", text) is not None


def unshield(text: str) -> str:
    return one_line(re.sub("\x02x([0-9a-f]+)x\x03", lambda m: bytes.fromhex(m[1]).decode(), text))
