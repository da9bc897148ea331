"""What other people's labels, columns and keys are for, told by a word in them."""

import re
from dataclasses import replace
from functools import lru_cache

from ...story.text import fold
from ..script.grammar import PRINTED, Statement
from ..script.labels import MARKS, Labelled, label_kind, read_label

# The first row that fits decides: "Text placement" is a note, and "Scene text" is printed.
_TELLING = (
    ("number", r"(?:#|no\.?|num|number|id|index|order|seq|sequence)$"),
    ("negative", "negative|exclusions|avoid$|负面|負面"),
    ("narration", "^caption (?:in|box|at|above|below)"),
    (
        "picture",
        r"^(?:video|subjects?)$|(?:shot|panel|frame) descri|character (?:action|pose)|^action"
        "|(?:first|key) ?frame(?: prompt)?$|prompt text",
    ),
    ("camera", r"(?:shot|frame) (?:size|type|scale)|^size$|camera (?:angle|shot|position)"),
    ("field", "layout|placement|position|font|typo|ratio|size|resolution|alt |title|count$"),
    ("field", "duration|seconds?$|secs?$|time ?(?:code|stamp)|timing|length|start|^end|fps"),
    ("field", "audio|music|sound design|transition|lens|equipment|gear|move|motion|video|vfx"),
    ("field", "animation|file|url|path|link|seed|status|priority|continuity|comment|reference"),
    ("field", "purpose|goal|summary|logline|beat|plot"),
    ("style", "style"),
    ("camera", "camera|angle|framing|perspective"),
    ("character", "characters|entities|character(?: names?| ids?| list)?$|cast$|talent|who$"),
    ("character", "actor|people|personaje|personnage|personagens|figuren"),
    ("thought", "thought"),
    ("sound", "sfx"),
    ("speech", "dialog|speech|balloon|lines?$"),
    ("narration", "text|caption|cap$|narrat|vo$|voice|words|copy$|verse|script$|story$"),
    ("narration", "subtitle|lyric|super(?:impose)?$"),
    ("scene", "prop$|weather|time of day"),
    ("scene", "setting|background|backdrop|location|environment|light|mood|palette|colou?r|atmos"),
    ("picture", "illus|illo|art$|art |artwork|artist$|image|visual|picture|bild$|drawing|sketch"),
    ("picture", "prompt|descri|action|content|scene|shot$|panel$|ilustra|画面|插[图画圖]|提示词"),
    ("field", "note"),
    # Chinese, Japanese and Korean
    ("field", "メモ|備考|備註|時長|运镜|運鏡|音效|메모"),
    ("character", "キャラ$|등장인물"),
    ("speech", "對白|對話|台詞|台词|대사"),
    ("narration", "テキスト|文案|文字$|字幕|叙述|画外音|正文|텍스트|본문|내레이션"),
    ("scene", "場景|時間|时间|배경|장소"),
    (
        "picture",
        "畫面|動作|アクション|描写|構図|状況|イラスト|プロンプト|그림|이미지|삽화|프롬프트",
    ),
)


def spaced(key: str) -> str:
    """ "image Prompt" for imagePrompt and image_prompt."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_*]", " ", key).split())


@lru_cache(maxsize=4096)
def kind_of(label: str) -> str:
    """Empty for a label that tells nothing. A role in parentheses settles it."""
    name, _, aside = fold(spaced(label[:100])).replace("(s)", "s").partition("(")
    known = MARKS.get(aside.strip(") ")) or label_kind(name.strip())
    if known or len(name.split()) > 4 or re.search(r"\w{3}[.,!?] ", name):
        return known
    told = (kind for kind, words in _TELLING if re.search(rf"(?<![a-z])(?:{words})", name.strip()))
    return next(told, "")


@lru_cache(maxsize=4096)
def labelled(text: str) -> Labelled | None:
    found = read_label(text)
    return found and replace(found, kind=found.kind or kind_of(found.label))


def guess_about(found: Labelled) -> Statement:
    """Says how a label was read, unless a script has that label. It is no part of the story."""
    if found.is_marked or label_kind(spaced(found.label)) or not found.label:
        return Statement("skip")
    noted = found.kind in ("", "field", "number", "story", "title", "author")
    role = "kept as a note" if noted else "printed" if found.kind in PRINTED else "drawn"
    return Statement("skip", name=found.label, guess=f'What is labelled "{found.label}" is {role}.')
