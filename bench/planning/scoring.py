"""What became of each story, and the figures for a set of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...planner.importers.shapes import read_script
from ...planner.plan import plan_story
from ...planner.script.writer import write_script
from ...story.errors import StoryError
from .audit import changes
from .replies import Recorded, UnansweredError
from .stories import Story, letters

Tally = Counter[str]


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    report: str


def outcome_of(story: Story, llm: Recorded) -> Outcome | None:
    """None while a request is pending. A story that fails is wrong in all its frames."""
    told = {*range(len(letters(story.text)))} - story.notes
    tally = Counter(stories=1, frames=story.frame_count, told=len(told), notes=len(story.notes))
    try:
        reading = plan_story(story.text, story.frame_count, llm=llm)
    except UnansweredError:
        return None
    except StoryError as error:
        return None if llm.pending else Outcome(tally, f"FAILED: {error}")
    if llm.pending:
        return None
    plan, script, notes = reading.plan, write_script(reading.plan), [*map(str, reading.notes)]
    cast, spans = [member.name for member in plan.cast], list(story.spans(plan.frames))
    shown = [[who.name for who in f.appearances if who.name in cast] for f in plan.frames]
    wrong = [n for n, it in enumerate(zip(shown, spans, strict=True), 1) if not story.is_right(*it)]
    hero = Counter(label for moment in story.moments for label in sorted(moment.needed))
    printed = {at for places in story.printed(plan.frames) for at in places}
    found = list(changes(plan, llm.heard))
    mended = {where for where, _ in found if any(f"Mended in {where}:" in n for n in notes)}
    tally.update(
        valid=len(plan.frames) == story.frame_count and read_script(script).plan == plan,
        right=len(plan.frames) - len(wrong),
        hero=sum(story.is_right(story.cast[hero.most_common(1)[0][0]][:1], s) for s in spans),
        phantoms=len(story.phantoms(cast)),
        cast=len(cast),
        printed=len(printed & told),
        withheld=len(story.notes - printed),
        replies=len(llm.heard),
        again=sum("asked twice" in note for note in notes),
        mended=len(mended),
        changed=len({where for where, _ in found} - mended),
    )
    faults = f"Wrong frames: {wrong}\nPhantoms: {story.phantoms(cast)}\nNot as answered: {found}"
    return Outcome(tally, "\n".join([script, *notes, faults]))


def summary(outcomes: Sequence[Outcome]) -> dict[str, str]:
    total = sum((outcome.tally for outcome in outcomes), Tally())

    def share(part: str, whole: str) -> str:
        return f"{total[part]} of {total[whole]} ({total[part] / max(1, total[whole]):.1%})"

    return {
        "Valid plans with the frames asked for": share("valid", "stories"),
        "Frames with the right characters": share("right", "frames"),
        "  had each shown the main character alone": share("hero", "frames"),
        "Phantom characters": share("phantoms", "cast"),
        "Letters of the stories printed, in order": share("printed", "told"),
        "Letters of the writers' notes not printed": share("withheld", "notes"),
        "Replies refused and asked for again": share("again", "replies"),
        "Invalid answers mended, with a note": str(total["mended"]),
        "Valid answers changed by code": str(total["changed"]),
    }
