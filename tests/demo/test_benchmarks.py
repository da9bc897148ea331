"""The benchmarks' parts that no figure from the demo model exercises."""

import pytest
import torch

from storybooth.attention.buckets import sdpa
from storybooth.bench.quality import checkpoint, paper_metrics
from storybooth.bench.quality.intervals import interval
from storybooth.bench.storydiffusion import shared_attention


@pytest.mark.parametrize("frames", [1, 3, 6])
def test_the_baseline_sees_its_own_frame_and_half_of_each_reference(frames):
    """With equal scores and one-hot values, each output lists the keys that were seen."""
    tokens = 2 * frames * 8
    q, v = torch.zeros(2 * frames, 8, tokens), torch.eye(tokens).view(2 * frames, 8, tokens)
    seen = (shared_attention(q, q, v, frames, 0, sdpa(1))[:, 0] > 0).view(-1, 2 * frames, 8).sum(-1)
    one_chunk = torch.tensor([4] * min(frames, 4) + [0] * (frames - 4)).repeat(frames, 1)
    one_chunk.fill_diagonal_(8)
    assert torch.equal(seen, torch.block_diag(one_chunk, one_chunk))


def test_confidence_interval():
    assert interval([1, 2, 3, float("nan")], 2) == "2.00 ± 2.48"


def test_the_checkpoint_path_scores_and_saves_every_method(demo, tmp_path, capsys, monkeypatch):
    stories = checkpoint.plans()
    assert sorted(len(plan.cast) for plan in stories) == [1, 1, 1, 1, 2, 2, 2, 3]
    few = {name: checkpoint.VARIANTS[name] for name in ("Plain sampling", "Ours")}
    monkeypatch.setattr(checkpoint, "VARIANTS", few)
    with torch.inference_mode():
        checkpoint.compare(demo.using(steps=2), stories[1:2], tmp_path)
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[-2:]]
    assert rows[0][1] == "-" and 0 < float(rows[1][1]) <= 1
    counts = paper_metrics.by_method(tmp_path, lambda story: sum(path.exists() for path in story))
    assert counts == {"one subject, Ours": [4], "one subject, Plain sampling": [4]}
