"""Compares a plan with the replies that it was made from, without the director's own code."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...planner.llm.chat import Question, Reply
from ...story.frames import Frame
from ...story.plan import Plan
from ...story.text import one_line
from .stories import letters

_SIDES = {"left": (0, 0.5), "centre": (0.25, 0.75), "right": (0.5, 1)}
_Said = list[tuple[str, str]]  # each letter, with its speaker


@dataclass(frozen=True)
class _Page:
    answered: _Said
    doubted: _Said  # with the notes that are not in brackets
    changes: Any
    among: int  # pages in its answer
    place: int  # in that answer


def changes(plan: Plan, heard: Sequence[tuple[Question, Reply]]) -> Iterator[tuple[str, str]]:
    """Where, and what, for all that the plan has otherwise than the model's last word on it."""
    last: list[tuple[Question, Reply]] = []
    for question, reply in heard:
        if "Your last reply could not be used" in question.messages[-1][1]:
            last.pop()
        last.append((question, reply))
    frames, pages = enumerate(plan.frames, 1), list[_Page]()
    retracted = {text for q, reply in last if q.stage == "notes" for text in _story_in(q, reply)}
    for question, reply in last:
        answer = json.loads(reply.text)
        if question.stage == "cast":
            yield from (("the cast", what) for what in _cast(plan, answer))
        elif question.stage == "pages":
            pages += _pages(question, answer, retracted)
        elif question.stage == "frame":
            number, frame = next(frames)
            yield from ((f"frame {number}", what) for what in _frame(frame, answer))
    yield from _paged(plan, pages)


def _cast(plan: Plan, answer: Any) -> Iterator[str]:
    kept = {(s.name, s.noun, s.description) for s in plan.subjects}
    for item in (item for items in answer.values() for item in items):
        if tuple(one_line(item[key]) for key in ("name", "noun", "look")) not in kept:
            yield item["name"]


def _story_in(question: Question, reply: Reply) -> Iterator[str]:
    """The sentences that the model, asked about notes, called story. Long ones are cut short."""
    items = re.findall(r"(?m)^(\d+)\. .*?⟦(.*)⟧", question.messages[-1][1])
    verdicts = json.loads(reply.text)
    return (text for number, text in items if verdicts[number] == "story")


def _pages(question: Question, answer: Any, retracted: set[str]) -> Iterator[_Page]:
    told = {int(n): s for n, s in re.findall(r"(?m)^(\d+)\. (.*)", question.messages[-1][1])}
    starts = [*(page["first"] for page in answer["pages"]), len(told) + 1]
    speakers = {said["sentence"]: said["who"] for said in answer["speech"]}
    asides = {n: text for n, text in told.items() if n in answer["asides"]}
    notes = {n for n, text in asides.items() if not text.startswith(tuple(retracted))}
    bracketed = {n for n, text in asides.items() if re.fullmatch(r"(?:> )?\[[^\[\]]*\]", text)}
    for place, page in enumerate(answer["pages"]):
        own = [n for n in told if starts[place] <= n < starts[place + 1]]
        answered, doubted = (
            [(c, speakers.get(n, "")) for n in own if n not in left_out for c in letters(told[n])]
            for left_out in (notes, bracketed)
        )
        yield _Page(answered, doubted, page["changes"], len(answer["pages"]), place)


def _paged(plan: Plan, pages: list[_Page]) -> Iterator[tuple[str, str]]:
    """Where there are more parts than frames to spare, a part of one page runs on."""
    for number, frame in enumerate(plan.frames, 1):
        printed = [(c, line.speaker) for line in frame.lines for c in letters(line.text)]
        page, later = pages.pop(0), len(plan.frames) - number
        answered, doubted = page.answered, page.doubted
        while len(pages) > later and pages[0].among == 1 and len(answered) < len(printed):
            more = pages.pop(0)
            answered, doubted = answered + more.answered, doubted + more.doubted
        where = f"frames {number - page.place} to {number - page.place + page.among - 1}"
        if printed != answered:
            cause = "the notes" if printed == doubted else where
            yield cause, f"the words or speakers of {frame.heading}"
        worn = {who.name: plan.subject(who.name).described(who.outfit) for who in frame.appearances}
        for change in (c for c in page.changes if c["who"] in worn and c["label"] != "usual"):
            if worn[change["who"]] != one_line(change["look"]):
                yield where, f"{change['who']}'s look in {frame.heading}"


def _frame(frame: Frame, answer: Any) -> Iterator[str]:
    scene = [answer["place"].replace("elsewhere", ""), one_line(answer["setting"])]
    said = (", ".join(filter(None, scene)), answer["shot"], [*map(one_line, answer["together"])])
    if said != (frame.scene, frame.shot, list(frame.together)):
        yield "the scene, the shot or what they do together"
    people = [(figure["name"], one_line(figure["action"])) for figure in answer["figures"]]
    if people != [(who.name, who.action) for who in frame.appearances]:
        yield "the people or their actions"
        return
    for figure, who in zip(answer["figures"], frame.appearances, strict=True):
        if "box" in figure:
            kept = figure["box"] == [round(100 * edge) for edge in who.box.edges]
        else:
            least, most = _SIDES[figure["position"].split()[-1]]
            kept = least <= (who.box.left + who.box.right) / 2 <= most
        if not kept:
            yield f"{who.name}'s box"
