"""Asks one question: finds the JSON in the reply, checks it, and retries once with the fault."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, TypeVar

from ...story.text import fold, one_line
from ..llm.chat import Chat, Llm, LlmError, Progress, Question, Reply, Schema

T = TypeVar("T")
Answer = dict[str, Any]
Fault = Callable[[str], None]  # raises, so that the model is asked again; the second time it notes


class BadReplyError(ValueError):
    """Worded so that both the model and the artist can act on it."""


class FailedTwiceError(LlmError):
    """The model was reached, but neither reply can be used."""


@dataclass(frozen=True)
class Task:
    """A stage's instructions and worked examples: C and D_exemplar in Eq. 1."""

    stage: str
    instructions: str
    examples: Sequence[tuple[str, Answer]]
    temperature: float = 0.3


@dataclass
class Asker:
    chat: Chat
    seed: int
    progress: Progress
    room: int  # UTF-8 bytes of story to a question: about a third of as many tokens of context
    numeric: bool  # whether the model draws the boxes
    steps: tuple[int, int] = (0, 1)  # done, and in all
    notes: list[str] = field(default_factory=list)

    def ask(
        self, task: Task, text: str, schema: Schema, where: str, read: Callable[[Answer, Fault], T]
    ) -> T:
        """`read` gets an answer that fits the schema. After it reports a fault, it mends it."""
        lesson = [("system", f"{task.instructions} Answer in JSON.")]
        for asked, answer in task.examples:
            lesson += [("user", asked), ("assistant", json.dumps(answer, ensure_ascii=False))]
        first = Question(task.stage, (*lesson, ("user", text)), schema, self.seed, task.temperature)
        try:
            return read(find_answer(self._reply(first), schema), _refuse)
        except BadReplyError as error:
            self.notes.append(f"The LLM was asked twice: in {where}, {error}.")
            again = ("user", f"{text}\n\nYour last reply could not be used: {error}. Answer again.")
        reply = self._reply(replace(first, messages=(*lesson, again), seed=self.seed ^ 1))
        try:
            return read(find_answer(reply, schema), lambda fault: self.mended(where, fault))
        except BadReplyError as error:
            advice = "Allow it more tokens" if "cut off" in str(error) else "Change seed"
            raise FailedTwiceError(
                f"The LLM failed twice: in {where}, {error}. {advice}, or use another model.\n\n"
                f"Its last reply:\n{reply.text[-1500:]}"
            ) from None

    def mended(self, where: str, fault: str) -> None:
        self.notes.append(f"Mended in {where}: {fault}.")

    def _reply(self, question: Question) -> Reply:
        self.progress(*self.steps)
        reply = self.chat(question, lambda: self.progress(*self.steps))
        self.notes.extend(reply.remarks)
        return reply


@contextmanager
def asking(llm: Llm, seed: int, progress: Progress) -> Iterator[Asker]:
    with llm.open(progress) as chat:
        yield Asker(chat, seed, progress, llm.context, llm.numeric_boxes)


def _refuse(fault: str) -> NoReturn:
    raise BadReplyError(fault)


def find_answer(reply: Reply, schema: Schema) -> Any:
    """The last whole JSON object with the expected keys, past any thinking, chatter or fence."""
    import json_repair

    text, spans, depth, start = reply.text.rpartition("</think>")[2], list[str](), 0, 0
    for mark in re.finditer(r'"(?:[^"\\\n]|\\.)*"?|[{}]', text):
        if mark[0] == "{":
            start, depth = start if depth else mark.start(), depth + 1
        elif mark[0] == "}" and depth:
            depth -= 1
            spans += [] if depth else [text[start : mark.end()]]
    if reply.cut_off or depth or "<think>" in text:  # json_repair would invent an ending
        _refuse("the reply was cut off")
    for span in reversed(spans[-20:]):
        try:
            answer = json_repair.loads(span[:50_000])
        except (ValueError, RecursionError):
            continue
        if isinstance(answer, dict) and answer.keys() & schema["properties"].keys():
            return _fitted(answer, schema, "the reply")
    _refuse(f"the reply is no JSON object with the keys {', '.join(schema['properties'])}")


def _fitted(value: Any, schema: Schema, what: str) -> Any:
    """Many servers do not enforce a schema. Upper limits only stop rambling, and are let pass."""
    kind, fewest = schema["type"], schema.get("minItems", 0)
    if kind == "object" and isinstance(value, dict):
        return {
            k: _fitted(value.get(k), part, f'"{k}"') for k, part in schema["properties"].items()
        }
    if kind == "array" and isinstance(value := value or [], list):
        if fewest and len(value) != fewest:
            _refuse(f"{what} has {len(value)} items where {fewest} were asked for")
        return [_fitted(item, schema["items"], what) for item in value]
    if kind == "integer" and type(value) in (int, float) and abs(value) < 100_000:
        return value
    if kind == "string" and isinstance(value := value or "", str):
        options = {fold(option): option for option in schema.get("enum", ())}
        if options and fold(one_line(value)) not in options:
            _refuse(f'{what} is "{value[:60]}", and must be one of: {", ".join(options.values())}')
        return options.get(fold(one_line(value)), one_line(value))
    _refuse(f"{what} must be a JSON {kind}")
