"""Measures consistency and alignment: with the exact judge on the demo model, or with DINOv2."""

import argparse
from pathlib import Path

import torch

from ..host import start_benchmark_host
from ..storyboard import add_sampling_options, sampling_from


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sampling_options(parser)
    parser.add_argument("--stories", type=int, default=16)
    parser.add_argument("--only", choices=("paper", "book"), help="one half of the demo's tables")
    parser.add_argument("--out", type=Path, default=Path("output/quality"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    start_benchmark_host()
    from . import book, checkpoint, tables

    if args.checkpoint:
        checkpoint.report(args.checkpoint, sampling_from(args), args.stories, args.out)
        return
    if args.only != "book":
        tables.report(args.stories, args.out)
    if args.only != "paper":
        book.report(args.stories, args.out)


if __name__ == "__main__":
    main()
