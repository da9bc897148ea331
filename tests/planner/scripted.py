"""A model that gives the replies queued for it, and otherwise plain ones about Pip and Mabel."""

import json
import re
from contextlib import nullcontext

from storybooth.planner.director.examples import KNOWN_STORY
from storybooth.planner.llm.chat import Reply

LOOKS = {"Pip": "a small hedgehog with a red scarf", "Mabel": "a white duck in a straw hat"}


def cast_of(places=(), props=(), **characters):
    lists = {"characters": characters, "places": dict(places), "props": dict(props)}
    return {
        key: [{"name": name, "noun": "", "look": look} for name, look in looks.items()]
        for key, looks in lists.items()
    }


def pages_at(*starts, speech=(), asides=(), changes=()):
    """`speech` and `changes` are by sentence."""
    keys = ("who", "label", "look")
    changed = {at: [dict(zip(keys, it, strict=True))] for at, it in dict(changes).items()}
    return {
        "pages": [
            {"first": n, "picture": f"At {n}.", "changes": changed.get(n, [])} for n in starts
        ],
        "speech": [{"sentence": at, "who": who} for at, who in dict(speech).items()],
        "asides": list(asides),
    }


def frame_of(figures=(), **more):
    """`figures` maps a name to a box, or to a position in words."""
    listed = [
        {"name": name, "action": "looking around"}
        | ({"position": at, "size": "medium"} if isinstance(at, str) else {"box": at})
        for name, at in dict(figures).items()
    ]
    usual = {"place": "elsewhere", "setting": "a misty pond", "shot": "medium shot", "together": []}
    return {"composition": "Side by side.", **usual, "figures": listed} | more


def verdicts(is_note):
    """A reply to the question about notes, from what is said of each quoted item."""
    return lambda asked: {
        n: "note" if is_note(item) else "story"
        for n, item in re.findall(r"(?m)^(\d+)\. (.*)", asked)
    }


def sensible(stage, schema, asked):
    fields = schema["properties"]
    if stage == "cast":
        only = re.search(r"List only (.+), in (\w+)\.", asked)
        look = only and {"name": only[1], "noun": "thing", "look": f"a tall {only[2][:-1]}"}
        return {only[2]: [look]} if only else cast_of(**LOOKS)
    if stage == "write":
        first, last = map(int, re.search(r"Write pages (\d+) to (\d+)", asked).groups())
        return {"pages": [f"Pip counts to {n}." for n in range(first, last + 1)]}
    if stage == "pages":
        count, length = fields["pages"]["minItems"], len(re.findall(r"(?m)^\d+\. ", asked))
        return pages_at(*(1 + page * length // count for page in range(count)))
    if stage == "notes":
        return verdicts(lambda item: item not in KNOWN_STORY)(asked)
    if stage == "frame":
        names = fields["figures"]["items"]["properties"]["name"]["enum"]
        boxes = (
            [[5, 20, 45, 90], [55, 20, 95, 90]] if "composition" in fields else ["left", "right"]
        )
        wish = re.search(r"Artist's wish: (.*)", asked)
        wished = {"shot": "close-up", "setting": f"a pond, {wish[1]}"} if wish else {}
        return frame_of(zip(names, boxes, strict=False), **wished)
    return {key: field["enum"][0] for key, field in fields.items()}


class Scripted:
    def __init__(self, numeric_boxes=False, context=4096, **queued):
        self.numeric_boxes, self.context, self.queued = numeric_boxes, context, queued
        self.questions = []

    def open(self, progress):
        return nullcontext(self.chat)

    def chat(self, question, poll):
        self.questions.append(question)
        waiting, asked = self.queued.get(question.stage), question.messages[-1][1]
        reply = waiting.pop(0) if waiting else sensible(question.stage, question.schema, asked)
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, Reply):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))

    def asked(self, stage):
        return [q.messages[-1][1] for q in self.questions if q.stage == stage]
