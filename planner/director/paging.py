"""The whole-story pass, second question: page breaks, changes of look, speakers and asides."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, pairwise

from ...story.subjects import Look, Subject, outfit_key
from ..llm.chat import choice, listing, number, record, words
from .asides import confirmed
from .asking import Answer, Asker, Fault
from .casting import is_writable, roster
from .examples import PAGES
from .sentences import Sentence, parts_of


@dataclass(frozen=True)
class Beat:
    sentences: tuple[Sentence, ...]
    picture: str  # the moment to draw, in the model's words
    wearing: dict[str, str]  # the look's name, for each who is not as usual


@dataclass
class Pager:
    """Carries the looks from part to part."""

    subjects: dict[str, Subject]
    asker: Asker
    beats: list[Beat] = field(default_factory=list)
    wearing: dict[str, str] = field(default_factory=dict)

    def divide(self, story: Sequence[Sentence], count: int) -> None:
        """Each part gets its share of the pages. One with none runs on, with its speakers."""
        most, done = self.asker.room // 340 * len(story) // count, 0  # so that the reply fits too
        for part in parts_of(story, self.asker.room, most):
            done += len(part)
            paged = len(self.beats)
            if wanted := -(-count * done // len(story)) - paged:
                self.beats += self._ask(part, wanted, f"frames {paged + 1} to {paged + wanted}")
            else:
                last, (more,) = self.beats[-1], self._ask(part, 1, f"the rest of frame {paged}")
                self.beats[-1] = replace(last, sentences=(*last.sentences, *more.sentences))
        checked = iter(confirmed([s for beat in self.beats for s in beat.sentences], self.asker))
        self.beats = [
            replace(beat, sentences=tuple(islice(checked, len(beat.sentences))))
            for beat in self.beats
        ]

    def _ask(self, part: Sequence[Sentence], count: int, where: str) -> list[Beat]:
        before = self.beats[-1].picture if self.beats else "nothing"
        cast = [name for name, subject in self.subjects.items() if subject.kind == "character"]
        who, at = choice(*cast), number(1, len(part))
        change = record(who=who, label=words(24), look=words(200))
        page = record(first=at, picture=words(200), changes=listing(change, min(len(cast), 4)))
        speech = listing(record(sentence=at, who=who), len(part) if cast else 0)
        schema = record(
            pages=listing(page, count, count), speech=speech, asides=listing(at, len(part))
        )
        rows = (f"{s.lead[1:]}{n}. {'> ' * s.is_set_off}{s.text}" for n, s in enumerate(part, 1))
        known = roster(dressed(list(self.subjects.values()), self.wearing), self.asker.room)
        text = f"Known:\n{known}\n\nBefore: {before}\n\nStory:\n" + "\n".join(rows).strip()
        read = partial(self._read, part)
        return self.asker.ask(PAGES, f"{text}\n\nPages: {count}", schema, where, read)

    def _read(self, part: Sequence[Sentence], answer: Answer, fault: Fault) -> list[Beat]:
        starts = _starts([int(page["first"]) - 1 for page in answer["pages"]], len(part), fault)
        subjects, wearing, beats = dict(self.subjects), self.wearing, []
        marked, spans = _marked(part, answer, fault), pairwise([*starts, len(part)])
        for page, (start, end) in zip(answer["pages"], spans, strict=True):
            for change in (change for change in page["changes"] if change["who"] in subjects):
                name = change["who"]
                subjects[name], label = _changed(subjects[name], change, fault)
                wearing = wearing | {name: label}
            beats.append(Beat(tuple(marked[start:end]), page["picture"], wearing))
        self.subjects, self.wearing = subjects, wearing
        return beats


def dressed(subjects: Sequence[Subject], wearing: dict[str, str]) -> list[Subject]:
    return [replace(s, description=s.described(wearing.get(s.name, ""))) for s in subjects]


def _starts(given: list[int], length: int, fault: Fault) -> list[int]:
    """The nearest page breaks that leave no sentence out and no page empty."""
    starts = [0]
    for index, start in enumerate(sorted(given)[1:], 1):
        starts.append(min(max(start, starts[-1] + 1), length - len(given) + index))
    if starts != given:
        fault(f'"first" must start at 1, rise from page to page, and not pass {length}')
    return starts


def _marked(part: Sequence[Sentence], answer: Answer, fault: Fault) -> list[Sentence]:
    speakers = {said["sentence"] - 1: said["who"] for said in answer["speech"]}
    asides = {at - 1 for at in answer["asides"]} - {i for i, s in enumerate(part) if s.is_context}
    if not {*speakers, *asides} <= set(range(len(part))):
        fault(f"the sentences are numbered 1 to {len(part)}")
    return [
        replace(sentence, speaker=speakers.get(i, ""), is_aside=i in asides)
        for i, sentence in enumerate(part)
    ]


def _changed(subject: Subject, change: Answer, fault: Fault) -> tuple[Subject, str]:
    """The subject with that look among its own, and the look's name."""
    label, look = change["label"], change["look"]
    if outfit_key(label) == "usual":
        return subject, ""
    if known := subject.look_called(label):
        return subject, known.name
    changed = replace(subject, looks=(*subject.looks, Look(label, look)))
    if outfit_key(label) and look and is_writable(changed):
        return changed, label
    fault(f"{subject.name}'s change needs a label of plain words and a look, or is left out")
    return subject, ""
