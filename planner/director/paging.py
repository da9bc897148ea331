"""The whole-story pass, second question: page breaks, changes of look, speakers and asides."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, pairwise

from ...story.names import Names
from ...story.subjects import Look, Subject, outfit_key
from ..llm.chat import choice, listing, number, record, words
from .asides import confirmed
from .asking import Answer, Asker, Fault
from .casting import is_writable, roster
from .examples import PAGES
from .sentences import Sentence, even_parts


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
    typed: Set[Look]  # the artist's own looks, which stay as they are
    beats: list[Beat] = field(default_factory=list)
    wearing: dict[str, str] = field(default_factory=dict)

    def divide(self, story: Sequence[Sentence], count: int) -> None:
        """Each part gets its share of the pages. If they are too few, some parts run on."""
        room, done = self.asker.room, 0
        most = min(room // 340 * len(story) // count, room // 40)  # so that the reply fits too
        parts = even_parts(story, room, most)
        for index, part in enumerate(parts, 1):
            done, paged = done + len(part), len(self.beats)
            last = -(-count * done // len(story))
            if len(parts) <= count:
                last = min(max(last, paged + 1), count - len(parts) + index)
            if last > paged:
                self.beats += self._ask(part, last - paged, f"frames {paged + 1} to {last}")
            else:
                beat, (more,) = self.beats[-1], self._ask(part, 1, f"the rest of frame {paged}")
                self.beats[-1] = replace(beat, sentences=(*beat.sentences, *more.sentences))
        marked = confirmed([s for beat in self.beats for s in beat.sentences], self.asker)
        checked = _with_cues(marked, Names.of([*self.subjects.values()]))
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
                subjects[name], label = _changed(subjects[name], change, self.typed, fault)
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


def _with_cues(story: Sequence[Sentence], names: Names) -> Iterator[Sentence]:
    """A cue, such as "MABEL (V.O.)", lasts to the end of the paragraph that follows it."""
    cue, has_begun = None, False
    for sentence in story:
        if not sentence.is_aside:
            cue, has_begun = None if has_begun and sentence.lead == "\n\n" else cue, True
        elif name := names.get(sentence.text.partition("(")[0].rstrip(": ")):
            cue, has_begun = name, False
        yield replace(sentence, is_cued=sentence.speaker == cue)


def _changed(
    subject: Subject, change: Answer, typed: Set[Look], fault: Fault
) -> tuple[Subject, str]:
    """The subject with that look among its own, and the look's name."""
    label, look = change["label"], change["look"]
    if outfit_key(label) == "usual":
        return subject, ""
    if known := subject.look_called(label):
        if known in typed or look in ("", known.description):
            return subject, known.name
        if same := next((other for other in subject.looks if other.description == look), None):
            return subject, same.name
        label = f"{label} {len(subject.looks) + 1}"
    changed = replace(subject, looks=(*subject.looks, Look(label, look)))
    if outfit_key(label) and look and is_writable(changed):
        return changed, label
    fault(f"{subject.name}'s change needs a label of plain words and a look, or is left out")
    return subject, ""
