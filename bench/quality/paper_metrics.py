"""Adds the paper's DreamSim and VQAScore to the folder that the checkpoint benchmark wrote.

Both packages pin their own torch and transformers, so this file stands alone: run it with a Python
that has dreamsim or t2v-metrics==3.0, not with ComfyUI's.
"""

import argparse
import importlib
import json
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import fmean

from PIL import Image

Metric = Callable[[dict[Path, str]], float]  # of one story's pictures and their prompts


def dreamsim(device: str) -> Metric:
    model, prepare = importlib.import_module("dreamsim").dreamsim(pretrained=True, device=device)

    def similarity(story: dict[Path, str]) -> float:
        images = [prepare(Image.open(path)).to(device) for path in story]
        return fmean(1 - float(model(a, b)) for a, b in combinations(images, 2))

    return similarity


def vqascore(device: str) -> Metric:
    model = importlib.import_module("t2v_metrics").VQAScore(model="clip-flant5-xxl", device=device)
    return lambda story: fmean(
        float(model(images=[str(path)], texts=[prompt])) for path, prompt in story.items()
    )


def by_method(folder: Path, metric: Metric) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {}
    for file in sorted(folder.glob("*/*/*/prompts.json")):
        story = {file.with_name(n): text for n, text in json.loads(file.read_text("utf-8")).items()}
        scores.setdefault(f"{file.parts[-4]}, {file.parts[-3]}", []).append(metric(story))
    return scores


def main() -> None:
    metrics = {"dreamsim": dreamsim, "vqascore": vqascore}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metric", choices=metrics)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cuda")
    args = parser.parse_args()
    for method, scores in by_method(args.folder, metrics[args.metric](args.device)).items():
        print(f"{method}: {fmean(scores):.3f} over {len(scores)} stories")


if __name__ == "__main__":
    main()
