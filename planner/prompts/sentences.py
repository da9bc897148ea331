"""Short phrases between commas, for SD1.5, SDXL and most of their fine-tunes."""

from collections import Counter

from .nouns import counted, listed, number_word, with_article
from .syntax import joined
from .wording import Figure, Wording

STRANGER = "someone"


def head_count(wording: Wording) -> str:
    """ "two characters, one hedgehog and one duck"."""
    kinds = Counter(figure.noun for figure in wording.characters)
    if len(kinds) < 2:
        return listed([counted(noun, count) for noun, count in kinds.items()])
    total, unknown = number_word(kinds.total()), kinds.pop("character", 0)
    named = [counted(noun, count) for noun, count in kinds.items()]
    return (
        f"{total} characters, {listed([*named, counted('other', unknown)] if unknown else named)}"
    )


def whole(wording: Wording) -> list[str]:
    props = listed([with_article(figure.noun) for figure in wording.props])
    return [head_count(wording), *wording.together, props, wording.scene, wording.shot]


def own(wording: Wording, figure: Figure) -> tuple[str, str]:
    return figure.look, figure.action


def plain(wording: Wording) -> list[str]:
    people = ", and ".join(joined(figure.look, figure.action) for figure in wording.figures)
    return [people, *wording.together, wording.scene, wording.shot]


def written(style: str, *parts: str, style_last: bool = False) -> str:
    return joined(*parts, style) if style_last else joined(style, *parts)
