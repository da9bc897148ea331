"""Web pages: the settings above them, and the blocks that fold away in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..script.typed import TypedLine
from .vocabulary import kind_of

PICTURE = r"!\[([^\]]*)\]\(.*\)"


def without_settings(lines: Sequence[TypedLine], text: str) -> list[TypedLine]:
    """Of a web page's settings between two lines of dashes, only the title and author count."""
    block = re.match(r"\W{0,3}---\r?\n(?=[a-z#])(?:.*\n){1,200}?---", text)
    end = (
        block[0].count("\n")
        if block and not re.search(r"(?im)^(?:frame|page|cast)\W", block[0].replace("page:", ""))
        else 0
    )
    named = (
        re.fullmatch(r"(title|author): \"?([^\"]+)\"?", x.text) for x in lines if x.number <= end
    )
    kept = [
        line.with_text(f"{found[1]}: {found[2]}" if found and not line.indent else "<!--")
        for line, found in zip(lines, named, strict=False)
    ]
    return [*(replace(line, level=0) for line in kept), *lines[len(kept) :]]


def unfolded(lines: Sequence[TypedLine]) -> Iterator[TypedLine]:
    """The lines under <summary>Image prompt</summary> become notes in brackets with that label."""
    label = ""
    for line in lines:
        if summary := re.fullmatch(r"(?:<details[^<>]*> ?)?<summary>(.*)</summary>", line.text):
            is_art = kind_of(summary[1]) == "picture"
            label = "Illustration" if is_art else "Notes"
            is_cover = is_art and "cover" in summary[1].lower()
            yield replace(line, text="Cover:" if is_cover else "//", level=2 * is_cover)
            continue
        if label and line.after_rule:  # the block's end
            label, line = "", replace(line, after_rule=False)
        yield replace(line, text=f"[{label}: {line.text}]", level=0) if label else line
