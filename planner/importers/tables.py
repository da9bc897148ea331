"""CSV, cells pasted from a spreadsheet, and Markdown tables, as headings and labelled lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from ...story.errors import StoryError
from ...story.plan import MAX_LINES
from ...story.text import fold
from ..script.grammar import NOTHING, PRINTED
from ..script.headings import FRAME_WORDS, read_heading
from ..script.labels import label_kind
from ..script.typed import NEWLINE, TypedLine, undecorated
from .entries import part_of_look
from .vocabulary import kind_of, spaced

_LISTS = {"character": "Cast", "location": "Places", "place": "Places", "prop": "Props"}
_SHOT_KINDS = ("picture", "scene", "camera")
_ID = r"(?:[^\W\d]{0,8}[ _-]?)?\d{1,4}(?:[ .–_-]{0,3}\w{1,4})?"


@dataclass(frozen=True)
class _Row:
    first: int  # a quoted cell can hold line breaks
    last: int
    cells: tuple[str, ...]


def with_tables(text: str, lines: Sequence[TypedLine], only_lists: bool = False) -> list[TypedLine]:
    """`lines`, with each table's in place of the lines that held it.

    With `only_lists`, a table that would become notes stays as it was typed.
    """
    raw, result, done = re.split(NEWLINE, text), list[TypedLine](), 0
    delimiters = "|\t;,"
    for line in (line for line in lines if line.number > done):
        if (heading := read_heading(line.text)) and heading.word and "," not in line.text:
            delimiters = "|\t"  # under a heading, a comma is only a comma
        if rows := _table_at(raw, line.number, delimiters):
            cells = _table_lines(rows, any(read_heading(x.text) for x in result if x.is_cell))
            done = rows[-1].last
            if only_lists and not any(cell.is_cell for cell in cells):
                result += [x for x in lines if line.number <= x.number <= done]
                continue
            result += cells
            result += [TypedLine(n, "//") for row in rows for n in range(row.first, row.last + 1)]
        else:
            ruled = re.fullmatch(r" *\|[ :|-]+", "".join(raw[line.number : line.number + 1]))
            header = line.with_text(f"<!-- {line.text}")
            result.append(header if ruled else _as_pair(raw[line.number - 1], line))
        if len(result) > 2 * MAX_LINES:
            raise StoryError("the table has too many cells. Split it up.", line.number)
    return result


def _as_pair(raw: str, line: TypedLine) -> TypedLine:
    """A row that has no header above it, such as a name and a look."""
    piped = line.text[0] == "|" == line.text[-1]
    cells = [cell for cell in _cells(line.text.split("|") if piped else raw.split("\t")) if cell]
    if not piped and len(cells) > 2 and cells[0].isdigit():
        raise StoryError(
            "these cells have no header row to say what each column is. Paste that row too, "
            "such as Shot, Description, Dialogue.",
            line.number,
        )
    paired = piped or (len(cells) == 2 and re.fullmatch(r"\w[^:：]{0,60}(?<=[\w)])", cells[0]))
    return line.with_text(f"{cells[0]}: {', '.join(cells[1:])}") if cells and paired else line


def _cells(typed: Sequence[str]) -> tuple[str, ...]:
    parts = (re.split(r"(?i)\n|<br ?/?>", cell) for cell in typed)
    cleaned = ((p if p.strip() == "#" else undecorated(p)[0] for p in cell) for cell in parts)
    return tuple("\n".join(filter(None, map(str.strip, cell))) for cell in cleaned)


def _table_at(raw: Sequence[str], number: int, delimiters: str) -> list[_Row]:
    """The header and rows of a table that starts on this line, if one does."""
    header = raw[number - 1].lstrip("\ufeff")
    for delimiter in (d for d in delimiters if d in header and len(header) < 2000):
        head = next(_rows(iter([header.replace('"', "")]), number, delimiter), None)
        named = [cell for cell in head.cells if cell] if head else []
        known = sum(map(_is_known, named))
        short = all(len(cell) <= 60 and not re.search(r": \S", cell) for cell in named)
        plain = 3 * known >= len(named) and any(label_kind(c) or _is_count(c) for c in named)
        if head and short and known >= 2 and (delimiter in "|\t" or plain):
            rows = _rows(chain([header], islice(raw, number, None)), number, delimiter)
            is_worded = delimiter in ";," and re.search(r"[,;][\"”'’]? [a-z]", header)
            if is_worded and _is_sentence(raw, number, known == len(named)):
                continue
            if len(table := list(rows)) > 1:
                return table
    return []


def _is_sentence(raw: Sequence[str], number: int, is_known: bool) -> bool:
    """ "No, no" and "Lights, camera, action!" are no header, and nor is a line of wrapped prose."""
    header, below = raw[number - 1].strip(), "".join(raw[number : number + 2])
    cells = re.findall(r"\w[\w ]*", fold(header))
    if len({*cells}) <= len(cells) / 2:
        return True
    is_plain = is_known and not re.search(r"[,;] \S+(?: [^\s,;]+){3}", header)
    runs_on = number > 1 and raw[number - 2].strip() and header[0].islower() and not is_plain
    is_closed = re.search(r"(?<!\b[Nn]o)[.!?…][\"”'’]?$|[,;][\"”'’] ", header)
    return bool(runs_on or is_closed) and not re.match(rf"(?:{_ID}) ?[,;]", below)


def _rows(raw: Iterator[str], number: int, delimiter: str) -> Iterator[_Row]:
    """Up to the first line that is no row. Empty rows and Markdown's rule are passed over."""
    if delimiter == "|":
        inner = (
            line.replace("\\|", "¦").strip().removeprefix("|").removesuffix("|") for line in raw
        )
        reader = csv.reader(inner, delimiter="|", quoting=csv.QUOTE_NONE)
    else:
        reader = csv.reader(
            (f"{line}\n" for line in raw),
            delimiter=delimiter,
            skipinitialspace=delimiter != "\t",
        )
    first = number
    try:
        for typed in reader:
            last, cells = number + reader.line_num - 1, _cells(typed)
            if last > first and typed[-1].endswith("\n"):
                raise csv.Error
            if len(typed) < 2 and (delimiter == "|" or any(cells)):
                return
            if any(cell.strip("-:–— ") for cell in cells):
                yield _Row(first, last, cells)
            first = last + 1
    except csv.Error:
        raise StoryError("a cell here opens a quotation mark and never closes it.", first) from None


def _is_known(column: str) -> bool:
    describes = _list_of(column) is not None or part_of_look(column, "") is not None
    return describes or bool(kind_of(column)) or _is_count(column)


def _is_count(column: str) -> bool:
    return kind_of(column) == "number" or bool(re.fullmatch(f"(?:{FRAME_WORDS})s?", fold(column)))


def _list_of(column: str) -> str | None:
    """The title of the list that a table with this first column is. A "Name" could be in any."""
    key = fold(spaced(column)).split(" / ")[-1].removesuffix(" name")
    return "" if key == "name" else _LISTS.get(key.removesuffix("s"))


def _table_lines(rows: Sequence[_Row], has_shots: bool) -> list[TypedLine]:
    head, *body = rows
    columns = [re.sub(r"[:=\[\]\n]", " ", spaced(cell)).strip() or "Notes" for cell in head.cells]
    values = list(zip_longest(*(row.cells for row in body), fillvalue=""))[: len(columns)]
    counts = [
        index
        for index, cells in enumerate(values)
        if _is_count(columns[index])
        and 2 * sum(bool(re.fullmatch(_ID, c) or read_heading(c)) for c in cells)
        > sum(not re.fullmatch(NOTHING, c) for c in cells)
    ]
    counts = [i for i in counts if re.search(FRAME_WORDS, fold(columns[i]))] or counts
    for index, cells in enumerate(values):  # ticks, whatever they are called
        if {*cells} <= {"TRUE", "FALSE", "yes", "no", "true", "false", ""}:
            columns[index] += " (note)" * ("(" not in columns[index])
    title = _list_of(columns[0])
    kinds = {kind_of(column) for index, column in enumerate(columns) if index not in counts}
    is_list = (
        title is not None
        and not counts
        and not kinds & {"camera", *PRINTED}
        and any(part_of_look(c, "") is not None for c in columns)
    )
    if is_list:
        lines = [TypedLine(head.first, title, is_cell=True)] if title else []
        return lines + [line for row in body for line in _labelled(row, ["Name", *columns[1:]], [])]
    if not (kinds & set(_SHOT_KINDS) or (not has_shots and (counts or kinds & set(PRINTED)))):
        return [
            TypedLine(row.first, f"Notes: {', '.join(filter(None, row.cells))}".replace("\n", " "))
            for row in body
        ]
    return list(_shots(body, columns, counts))


def _shots(
    body: Sequence[_Row], columns: Sequence[str], counts: Sequence[int]
) -> Iterator[TypedLine]:
    """The last of the counting columns heads a row. A Page column before it heads its panels."""
    page = ""
    for number, row in enumerate(body, start=1):
        cells = (*row.cells, *[""] * len(columns))
        filled = [i for i, cell in enumerate(row.cells) if not re.fullmatch(NOTHING, cell)]
        if len(columns) > 2 and (filled == [0] or set(filled) <= set(counts)):  # a divider
            yield TypedLine(row.first, f"<!-- {' '.join(' '.join(row.cells).split())}")
            continue
        headings = [_heading(columns[index], cells[index]) for index in counts]
        paged = len(counts) > 1 and fold(columns[counts[-2]]).startswith("page")
        if paged and headings[-2] not in ("", page):
            yield TypedLine(row.first, page := headings[-2], is_cell=True)
        own = headings[-1] if counts else ""
        yield TypedLine(row.first, own or f"{'Panel' if paged else 'Frame'} {number}", is_cell=True)
        if counts and cells[counts[-1]] and not own:
            yield TypedLine(
                row.first, f"Heading: {' '.join(cells[counts[-1]].split())}", is_cell=True
            )
        noted = [f"{c} (note)" if i in counts else c for i, c in enumerate(columns)]
        yield from _labelled(row, noted, counts[-1 - paged :])


def _heading(column: str, cell: str) -> str:
    word = re.search(FRAME_WORDS, fold(column))
    label = word[0].title() if word and word[0] not in ("image", "picture", "cover") else "Frame"
    spellings = (" ".join(text.split()) for text in (cell, f"{label} {cell}"))
    return next(
        (text for text in spellings if cell and (found := read_heading(text)) and found.word), ""
    )


def _labelled(row: _Row, columns: Sequence[str], leaving: Sequence[int]) -> Iterator[TypedLine]:
    if any(row.cells[len(columns) :]):
        raise StoryError(
            f"this row has {len(row.cells)} cells, and the header has {len(columns)}. Put "
            "quotation marks round a cell that holds the separator.",
            row.first,
        )
    cells = enumerate(zip(columns, row.cells, strict=False))
    for index, (column, cell) in sorted(cells, key=lambda it: kind_of(it[1][0]) != "character"):
        first = row.first + sum(before.count("\n") for before in row.cells[:index])
        for number, part in enumerate(cell.split("\n") if index not in leaving else (), first):
            if not re.fullmatch(NOTHING, part):
                text = f"{column[:58]}: {part.replace('¦', '|')}"
                yield TypedLine(min(number, row.last), text, is_cell=True)
