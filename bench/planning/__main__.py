"""Plans the benchmark's stories, from recorded replies or with a local model."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from ...planner.llm.local import loaded
from .replies import Recorded, offered_in, write_requests
from .scoring import outcome_of, summary
from .stories import HERE, Story, load_stories


def recorded(story: Story, index: int) -> Recorded:
    """The capable model's replies. It draws the boxes in every second story."""
    return Recorded(HERE / "replies" / f"{story.key}.json", numeric_boxes=index % 2 == 1)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tales", type=Path, help="the folder with Project Gutenberg's files")
    parser.add_argument("--requests", type=Path, help="where to put requests, and find replies")
    parser.add_argument("--model", help="a local model's name or folder, in place of the recording")
    parser.add_argument("--keep", type=Path, default=Path("planning-replies"), help="its replies")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dtype", default="bfloat16", help="float32 is faster on most processors")
    return parser.parse_args()


def _folder_of(model: str) -> Path:
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.safetensors", "*.jinja"]
    return Path(model if Path(model).is_dir() else snapshot_download(model, allow_patterns=wanted))


def main() -> None:
    options = _options()
    stories, outcomes, pending = load_stories(options.tales), [], []
    offered = offered_in(options.requests) if options.requests else {}
    with (
        loaded(_folder_of(options.model), options.device, options.dtype)
        if options.model
        else nullcontext() as live
    ):
        for index, story in enumerate(stories):
            llm = recorded(story, index)
            if live:
                llm = Recorded(
                    options.keep / options.model.split("/")[-1] / llm.file.name, False, live
                )
            llm.offered = offered
            if outcome := outcome_of(story, llm):
                outcomes.append((story, outcome))
                print(f"===== {story.key}\n{outcome.report}", flush=True)
            pending.append(llm.pending)
    if any(pending):
        print(
            f"{sum(map(len, pending))} requests have no reply. --requests FOLDER writes them out."
        )
        print(*write_requests(pending, options.requests) if options.requests else (), sep="\n")
        raise SystemExit(1)
    for title, kinds in {"All": (False, True), "Model-written": (False,), "Tales": (True,)}.items():
        if chosen := [outcome for story, outcome in outcomes if story.is_tale in kinds]:
            print(f"\n{title}", *(f"{k}: {v}" for k, v in summary(chosen).items()), sep="\n")


if __name__ == "__main__":
    main()
