"""The release's workflows, and a PNG that it saved, open in the real front end and run."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image

from storybooth.bench.graphs import Sampling, node, storyboard_graph, with_book
from storybooth.bench.templates.recipes import OPENPOSE
from storybooth.book.drafts import takes_of
from storybooth.book.folder import open_book
from storybooth.book.shown import shown_in
from storybooth.demo.scores import score
from storybooth.planner.importers.shapes import read_script
from storybooth.tests.browser import test_templates
from storybooth.tests.browser.driver import PLANNER, open_comfy
from storybooth.tests.browser.small import save_controlnet, scripted_llm
from storybooth.tests.release.recorded import RELEASE, recorded

PNG = RELEASE / "frame_1.png"
WORKFLOWS = sorted(file.stem for file in RELEASE.glob("workflows/*.json"))
NAMES = {
    "CheckpointLoaderSimple": "checkpoint",
    "SaveImage": "save",
    PLANNER: "planner",
    "StoryBoothLoadPages": "book",
    "StoryBoothRegionalLayout": "layout",
    "StoryBoothServerLLM": "server",
    "StoryBoothSheet": "sheet",
}
DROP = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "frame_1.png", {type: "image/png"}));
    const where = {bubbles: true, cancelable: true, clientX: 600, clientY: 500};
    app.canvas.canvas.dispatchEvent(new DragEvent("drop", {dataTransfer, ...where}));
}"""


def embedded_prompt():
    with Image.open(PNG) as picture:
        return json.loads(picture.info["prompt"])


def open_all(server):
    graphs = {}
    with open_comfy(server) as comfy:
        for name in WORKFLOWS:
            comfy.load(recorded(f"workflows/{name}"))
            graphs[name] = comfy.api_graph()
        comfy.page.evaluate("app.graph.clear()")
        comfy.page.evaluate(DROP, list(PNG.read_bytes()))
        comfy.page.wait_for_function("app.graph.findNodesByType('StoryBoothDemoModel').length")
        graphs[PNG.name] = comfy.api_graph()
        assert not [fault for fault in comfy.faults if "/extensions/" in fault]
    return graphs


@pytest.fixture(scope="module")
def opened(server):
    """What Run would send, for each file. In a thread, since one thread can hold only one
    Playwright, and that of tests/browser lasts the whole session."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(open_all, server).result()


def expect_same_inputs(server, today, released):
    """Every value and link is in the input where it was, and a newer input has its default."""
    assert today.keys() == released.keys()
    for number, old in released.items():
        kind, inputs = old["class_type"], today[number]["inputs"]
        assert today[number]["class_type"] == kind
        assert {name: inputs.get(name) for name in old["inputs"]} == old["inputs"]
        if kind.startswith("StoryBooth"):
            schema = server.request("GET", f"/object_info/{kind}").json()[kind]["input"]
            for name in inputs.keys() - old["inputs"].keys():
                assert inputs[name] == schema["optional"][name][1]["default"], (kind, name)


def runnable(graph, server):
    """On the demo model, with names for the nodes that the tests look at."""
    names = {number: NAMES.get(node["class_type"], number) for number, node in graph.items()}
    graph = {names[number]: node for number, node in deepcopy(graph).items()}
    for inputs in (each["inputs"] for each in graph.values()):
        inputs |= {k: [names[v[0]], v[1]] for k, v in inputs.items() if isinstance(v, list)}
    graph["sheet"]["inputs"]["picture_width"] = 128
    return test_templates.shrunk(graph, server)


expect_pages = partial(test_templates.expect_pages, finish="sheet", files=2)


def test_the_release_had_six_workflows():
    assert len(WORKFLOWS) == 6


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_workflow_opens_with_every_value_in_its_input(server, opened, name):
    expect_same_inputs(server, opened[name], recorded(f"prompts/{name}"))


@pytest.mark.parametrize("name", ["storybooth_sd15", "storybooth_own_drawing"])
def test_it_runs_to_pictures(server, opened, name):
    expect_pages(server, runnable(opened[name], server), 4)


def test_prose_runs_to_pictures(server, opened):
    graph = runnable(opened["storybooth_prose_with_llm"], server)
    with scripted_llm() as address:
        graph["server"]["inputs"] |= {"server": address, "model": "scripted"}
        graph["planner"]["inputs"]["llm"] = ["server", 0]
        expect_pages(server, graph, 4)


def test_poses_and_hires_run_to_larger_pictures(server, opened):
    save_controlnet(server.base_dir / "models" / OPENPOSE.directory / OPENPOSE.name)
    expect_pages(server, runnable(opened["storybooth_pose_and_hires"], server), 2, side=96)


def test_a_draft_runs_and_a_page_of_it_is_redone(server, opened):
    draft, redo = (runnable(opened[f"storybooth_{n}"], server) for n in ("sdxl", "redo_page"))
    # In a folder of their own: other tests leave drafts on this server.
    save, book = draft["save"]["inputs"], redo["book"]["inputs"]
    save["filename_prefix"] = f"release/{save['filename_prefix']}"
    book["files"] = book["files"].replace(": ", ": release/")
    expect_pages(server, draft, 4)
    assert "4 of 4 frames" in expect_pages(server, redo, 1)["sheet"]["text"][0]


def test_the_png_opens_when_dropped_on_the_canvas(server, opened):
    expect_same_inputs(server, opened[PNG.name], embedded_prompt())


def test_the_pngs_prompt_draws_the_same_characters_in_the_same_boxes(server):
    """Not the same pixels: the changelog tells of other sharing, and the demo model is another."""
    graph = embedded_prompt()
    [save] = [number for number, node in graph.items() if node["class_type"] == "SaveImage"]
    planner = next(node for node in graph.values() if node["class_type"] == PLANNER)
    pictures = np.stack(server.images(server.run(graph), save))
    scores = score(read_script(planner["inputs"]["story"]).plan, torch.from_numpy(pictures) / 255)
    assert scores.in_box == 1 and scores.drift <= 15


def test_a_draft_is_adopted_whole_by_a_book(server, opened):
    draft = runnable(opened["storybooth_sdxl"], server)
    draft["save"]["inputs"]["filename_prefix"] = "adopted/page"
    pictures = server.images(server.run(draft), "save")
    story = draft["planner"]["inputs"]["story"].replace("Frame 1", "Cover: a hill\n\nFrame 1")
    graph = with_book(storyboard_graph(story, how=Sampling(steps=2)), "Adopted")
    graph["old"] = node("StoryBoothLoadPages", files="1-4: adopted", folder="output")
    graph["book"]["inputs"]["adopt"] = ["old", 0]
    for seed in range(2):  # and only once
        graph["sampler"]["inputs"]["seed"] = seed
        assert server.run(graph)["save"]["text"][0].startswith("Drew 1.\n4 of 5 frames are")
    book = open_book(server.base_dir / "output/storybooth/Adopted")
    assert [take.load().tobytes() for take in book.takes[:4]] == [p.tobytes() for p in pictures]
    assert len(book.takes) == 6


def test_the_released_pngs_say_which_frames_they_show(tmp_path):
    """Every PNG of one run holds the same graph, so copies of the first stand for the others."""
    planner = next(n for n in embedded_prompt().values() if n["class_type"] == PLANNER)
    frames = shown_in(read_script(planner["inputs"]["story"]).plan)
    files = [shutil.copy(PNG, tmp_path / f"page_{f.number + 6:05}_.png") for f in frames]
    assert tuple(take.drawn for take in takes_of(files)) == frames and len(frames) > 1
