"""The planning nodes in a real ComfyUI."""

import gc
import json
import os
import shutil
import time

import folder_paths
import pytest

from storybooth.bench.graphs import Sampling, node, storyboard_graph
from storybooth.bench.server import ServerError
from storybooth.nodes.planning.local_llm import LocalLlm
from storybooth.planner.importers.shapes import read_script
from storybooth.tests.planner.test_line_by_line import DOCUMENT, MARKS, marks

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-never-saved-0123456789"
QUICK = Sampling(steps=2)


def planned(story, count, llm, how=QUICK):
    graph = storyboard_graph(story, how=how)
    graph["planner"]["inputs"] |= {"frame_count": count, "llm": ["llm", 0]}
    return graph | {"llm": llm}


def served(address):
    return node(
        "StoryBoothServerLLM", server=address, model="m", boxes="words", timeout=60, max_tokens=512
    )


@pytest.fixture
def local(server, small_model):
    folder = server.base_dir / "models" / "LLM" / SMALL
    if not folder.exists():
        shutil.copytree(small_model[0], folder, copy_function=os.link)
    return node("StoryBoothLocalLLM", model=SMALL, boxes="words", device="auto")


def pixels(server, outputs):
    return [picture.tobytes() for picture in server.images(outputs, "save")]


def test_prose_to_pictures_and_its_script_draws_the_same(server, local):
    told = ["A cat sat in a meadow.", "A duck met the cat on a beach."]
    outputs = server.run(planned(" ".join(told), 2, local))
    (script,) = outputs["planner"]["script"]
    assert [frame.captions for frame in read_script(script).plan.frames] == [(s,) for s in told]
    first, second = pixels(server, outputs)
    assert first != second
    assert pixels(server, server.run(storyboard_graph(script, how=QUICK))) == [first, second]


def test_a_document_is_read_line_by_line_and_its_script_draws_the_same(server, stub):
    stub.replies["lines"] = marks(*MARKS)
    outputs = server.run(planned(DOCUMENT, 0, served(stub.url)))
    (script,) = outputs["planner"]["script"]
    printed = [frame.captions for frame in read_script(script).plan.frames]
    assert printed == [("Pip hatte ein Boot.",), ("Mabel: Komm mit!",)]
    again = server.run(storyboard_graph(script, how=QUICK))
    assert pixels(server, again) == pixels(server, outputs)


def test_a_new_sampler_seed_does_not_plan_again_and_no_key_is_saved(server, stub):
    settings = server.base_dir / "user" / "__storybooth" / "servers.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"studio": {"url": stub.url, "key": KEY}}))
    story = "Pip met Mabel. Pip slept."
    first = server.run(planned(story, 2, served("studio")))
    asked = len(stub.seen)
    second = server.run(planned(story, 2, served("studio"), Sampling(steps=2, seed=1)))
    assert len(stub.seen) == asked and stub.seen[0][1]["Authorization"] == f"Bearer {KEY}"
    assert pixels(server, first) != pixels(server, second)
    saved = str(server.images(second, "save")[0].info)
    assert "studio" in saved
    fetched = server.request("GET", "/userdata/__storybooth%2Fservers.json").text
    assert KEY not in saved + server.log() + server.request("GET", "/history").text + fetched


def test_cancel_stops_a_waiting_planner(server, stub):
    stub.faults = [lambda handler: handler.server.closing.wait(60)]
    job = server.queue(planned("Pip waits for ever.", 2, served(stub.url)))
    deadline = time.monotonic() + 50
    while not stub.seen and time.monotonic() < deadline:
        time.sleep(0.05)
    server.request("POST", "/interrupt")
    with pytest.raises(ServerError, match="StoryBoothPlanner: cancelled"):
        server.wait(job)


def test_prose_without_an_llm_says_what_to_connect(server):
    with pytest.raises(ServerError, match="Connect a Local LLM or Server LLM"):
        server.run(storyboard_graph("A cat learns to swim."))


def test_notes_are_shown_and_logged(server):
    outputs = server.run(storyboard_graph("Tom: a cat\nOtto: a pig\n1. Tom on a beach", how=QUICK))
    assert outputs["planner"]["notes"] == ["Line 2: Otto is in the cast but in no frame."]
    assert "Line 2: Otto is in the cast" in server.log()


def test_the_widgets(server):
    info = server.request("GET", "/object_info/StoryBoothPlanner").json()["StoryBoothPlanner"]
    assert info["input_order"]["required"] == ["story", "frame_count", "style", "seed"]
    widgets = {name: options for name, (_, options) in info["input"]["required"].items()}
    assert widgets["seed"]["control_after_generate"] == "fixed"
    assert not widgets["story"].get("dynamicPrompts")
    assert read_script(widgets["story"]["default"]).notes == ()


def test_no_weights_outlive_planning(small_model, monkeypatch):
    def alive():
        return sum(
            type(thing).__name__ == "LlamaForCausalLM" and not thing.lm_head.weight.is_meta
            for thing in gc.get_objects()
        )

    monkeypatch.setattr(folder_paths, "models_dir", str(small_model[0].parents[2]))
    gc.collect()
    with LocalLlm(SMALL).open(lambda *_: None):
        assert alive() == 1
    assert alive() == 0
