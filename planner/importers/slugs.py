"""A screenplay's scene headings: "INT. KITCHEN - NIGHT"."""

import re

_SLUG = r"(?:\d{1,3}[A-Z]?[.)]? )?(?:(INT|EXT|EST|I/E)[./ ][./ -]*|(?i:(int|ext)\. ))+(?=\S)"
_RELATIVE = r"(?:moments |a little )?later|continuous|same(?: time)?|cont'd"


def is_slug(text: str) -> bool:
    return re.match(_SLUG, text) is not None


def slug_scene(text: str, forced: bool = False) -> str:
    """ "kitchen, night, indoors". Fountain can force any line to be a heading."""
    slug = re.match(_SLUG, text)
    if not slug and not forced:
        return ""
    place = re.sub(r"#[\w.-]+#$", "", text[slug.end() if slug else 0 :]).lower()
    parts = (part.strip(" .") for part in re.split(r" [-–—]+ |--|[()]|(?<=\w{3})\.(?=\w)", place))
    side = (slug[1] or slug[2]).upper() if slug and "/" not in slug[0] else ""
    kept = [*parts, {"INT": "indoors", "EXT": "outdoors"}.get(side, "")]
    return ", ".join(part for part in kept if part and not re.fullmatch(_RELATIVE, part))
