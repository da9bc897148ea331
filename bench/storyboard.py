"""Draws a storyboard in a real ComfyUI server, with the same story unpatched below it."""

import argparse
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from ..planner.importers.shapes import read_script
from ..story.errors import StoryError
from .graphs import Sampling, storyboard_graph, unpatched_graph
from .server import ServerError, comfy_server
from .sheet import labelled_rows

DEMO_STORY = Path(__file__).parents[1] / "demo" / "story.txt"


def sampling_for(checkpoint: Path | None) -> Sampling:
    """The usual settings of the checkpoint's family: only SDXL has size embeddings."""
    if checkpoint is None:
        return Sampling()
    from safetensors import safe_open

    with safe_open(checkpoint, "pt") as file:
        is_sdxl = any("label_emb" in name for name in file.keys())
    return Sampling(1024, 1024, 30, 5.0) if is_sdxl else Sampling(512, 512, 30, 7.5)


def add_sampling_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checkpoint", type=_file, help="an SD1.5 or SDXL .safetensors file")
    for name, kind in {"width": int, "height": int, "steps": int, "cfg": float}.items():
        parser.add_argument(f"--{name}", type=kind, help="default: what suits the model")


def sampling_from(args: argparse.Namespace) -> Sampling:
    chosen = {name: getattr(args, name) for name in ("width", "height", "steps", "cfg")}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    return replace(sampling_for(args.checkpoint), **chosen)


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def draw(story: str, checkpoint: Path | None, how: Sampling, out: Path, flags: list[str]) -> None:
    for note in read_script(story).notes:  # a bad script fails here, before the slow start
        print(note)
    name = checkpoint.name if checkpoint else None
    graph = storyboard_graph(story, name, how) | unpatched_graph(how)
    with tempfile.TemporaryDirectory() as folder:
        if checkpoint is not None:
            paths = Path(folder, "paths.yaml")
            paths.write_text(json.dumps({"demo": {"checkpoints": str(checkpoint.parent)}}))
            flags = [*flags, "--extra-model-paths-config", str(paths)]
        print("Starting ComfyUI and drawing...", flush=True)
        with comfy_server(Path(folder), *flags) as server:
            outputs = server.run(graph)
            rows = {
                "With StoryBooth": server.images(outputs, "save"),
                "The same story and seed, unpatched": server.images(outputs, "plain_save"),
            }
    out.parent.mkdir(parents=True, exist_ok=True)
    labelled_rows(rows).save(out)
    print(f"Wrote {out.absolute()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to ComfyUI.")
    add_sampling_options(parser)
    parser.add_argument("--script", type=_file, default=DEMO_STORY, help="a story, as UTF-8 text")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("output/storyboard.png"), help="a PNG")
    args, flags = parser.parse_known_args()
    if not args.out.suffix:
        parser.error("--out must name a picture, such as board.png.")
    if args.checkpoint and args.checkpoint.suffix != ".safetensors":
        parser.error("--checkpoint takes a .safetensors file")
    try:
        story = args.script.read_text(encoding="utf-8-sig")
        draw(story, args.checkpoint, replace(sampling_from(args), seed=args.seed), args.out, flags)
    except UnicodeDecodeError:
        sys.exit(f"{args.script} is not UTF-8 text. Save it again as plain text, in UTF-8.")
    except (StoryError, ServerError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
