"""Every template opens whole in the front end, and runs to pictures on small models."""

import re
import secrets

import numpy as np
import pytest
from PIL import Image, ImageDraw

from storybooth.bench.server import PACK_FOLDER
from storybooth.bench.templates.parts import NOTE, Counting, Download, Wire
from storybooth.bench.templates.recipes import OPENPOSE, UPSCALER, templates
from storybooth.planner.importers.shapes import read_script
from storybooth.tests.book.printed import read_back
from storybooth.tests.browser.small import save_controlnet, save_upscaler

TEMPLATES = {template.name: template for template in templates()}


def opened(comfy, name):
    """The template's API graph as the front end makes it, under the recipe's names."""
    comfy.use_renderer("classic")
    saved = comfy.template(name)
    comfy.load(saved)
    kinds = [node["type"] for node in saved["nodes"]]
    assert (
        comfy.page.evaluate("all => all.filter(k => !LiteGraph.registered_node_types[k])", kinds)
        == []
    )
    assert comfy.page.evaluate("app.graph.links.size") == len(saved["links"])

    recipe = [n for group in TEMPLATES[name].groups for c in group.columns for n in c.nodes]
    keys = {str(number): node.key for number, node in enumerate(recipe, 1)}
    graph = {keys[number]: node for number, node in comfy.api_graph().items()}
    for node in graph.values():
        wired = {k: [keys[v[0]], v[1]] for k, v in node["inputs"].items() if isinstance(v, list)}
        node["inputs"] |= wired
    for node in (node for node in recipe if node.kind != NOTE):
        for socket, wanted in node.inputs.items():
            found = graph[node.key]["inputs"][socket]
            if isinstance(wanted, Wire):
                assert found[0] == wanted.node
            elif isinstance(wanted, Counting):
                assert found == wanted.first
            else:
                assert found == (wanted.name if isinstance(wanted, Download) else wanted)
    return graph


def shrunk(graph, server):
    graph["checkpoint"] = {"class_type": "StoryBoothDemoModel", "inputs": {}}
    graph["layout"]["inputs"] |= {"width": 64, "height": 64}
    for number, node in enumerate(graph.values()):
        if node["class_type"] == "StoryBoothBook":
            node["inputs"]["name"] = secrets.token_hex(4)  # the server outlives a test
        elif node["class_type"] == "KSampler":
            node["inputs"] |= {"steps": 3, "cfg": 2.0}
        elif node["class_type"] == "LoadImage":
            picture = Image.new("RGB", (96, 96), "white")
            ImageDraw.Draw(picture).ellipse((10 + number, 20, 60 + number, 80), "purple")
            server.upload(picture, node["inputs"]["image"])
    return graph


def expect_pages(server, graph, count, side=64, finish="publish", files=3):
    outputs = server.run(graph)
    pages = server.images(outputs, "save")
    assert [page.size for page in pages] == [(side, side)] * count
    assert all(np.asarray(page).std() > 2 for page in pages)
    assert server.images(outputs, finish) and len(outputs[finish]["files"]) == files
    return outputs


def test_comfyui_lists_them_with_thumbnails(server):
    listed = server.request("GET", "/workflow_templates").json()
    assert sorted(listed[PACK_FOLDER]) == sorted(TEMPLATES) and len(TEMPLATES) == 13
    for name in TEMPLATES:
        thumbnail = server.request("GET", f"/api/workflow_templates/{PACK_FOLDER}/{name}.jpg")
        assert thumbnail.headers["Content-Type"] == "image/jpeg"


@pytest.mark.parametrize("name", ["storybooth_sd15", "storybooth_own_drawing"])
def test_it_runs_to_pictures(comfy, server, name):
    expect_pages(server, shrunk(opened(comfy, name), server), 4)


@pytest.mark.parametrize(
    ("name", "frames", "file"), [("storybooth_comic", 5, ".cbz"), ("storybooth_film", 3, ".csv")]
)
def test_a_comic_and_a_film_are_published_as_such(comfy, server, name, frames, file):
    outputs = server.run(shrunk(opened(comfy, name), server))
    assert len(server.images(outputs, "save")) == frames
    assert any(saved["filename"].endswith(file) for saved in outputs["publish"]["files"])
    assert "fit" not in outputs["publish"]["text"][0].replace("cropped to fit", "")


def test_approved_pages_are_enlarged_a_few_at_a_time_and_printed_so(comfy, server):
    drawing = shrunk(opened(comfy, "storybooth_sd15"), server)
    book = drawing["book"]["inputs"]["name"]
    for take in server.run(drawing)["save"]["images"][:3]:
        server.request("POST", "/storybooth/approve", json={"book": book, "take": take["filename"]})
    save_upscaler(server.base_dir / "models" / UPSCALER.directory / UPSCALER.name)
    graph = opened(comfy, "storybooth_enlarge_for_print")
    graph["book"]["inputs"]["name"] = book
    graph["small"]["inputs"] |= {"short_side": 200, "at_most": 2}
    runs = [server.run(graph) for _ in range(3)]
    assert [len(run["save"]["images"]) for run in runs] == [2, 1, 0]
    assert "Run again for 3.\nNot approved, so left as they are: 4." in runs[0]["save"]["text"][0]
    file = runs[-1]["publish"]["files"][0]
    pages = read_back(server.base_dir / "output" / file["subfolder"] / file["filename"])
    assert [page.pictures[0].width for page in pages] == [200, 200, 200, 64]
    assert len(server.run(drawing)["save"]["images"]) == 1


def test_prose_runs_to_pictures(comfy, server, llm_address):
    graph = shrunk(opened(comfy, "storybooth_prose_with_llm"), server)
    graph["server"]["inputs"] |= {"server": llm_address, "model": "scripted"}
    graph["planner"]["inputs"]["llm"] = ["server", 0]
    expect_pages(server, graph, 4)


@pytest.mark.long
def test_prose_runs_to_pictures_with_a_real_local_llm(comfy, server):
    graph = shrunk(opened(comfy, "storybooth_prose_with_llm"), server)
    graph["local"]["inputs"]["model"] = "HuggingFaceTB/SmolLM2-135M-Instruct"
    script = expect_pages(server, graph, 4)["planner"]["script"][0]
    printed = [line.text for frame in read_script(script).plan.frames for line in frame.lines]
    assert " ".join(printed) == graph["planner"]["inputs"]["story"].strip()


def test_poses_and_hires_run_to_larger_pictures(comfy, server):
    save_controlnet(server.base_dir / "models" / OPENPOSE.directory / OPENPOSE.name)
    expect_pages(server, shrunk(opened(comfy, "storybooth_pose_and_hires"), server), 2, side=96)


def test_one_pose_serves_every_frame_and_a_pose_for_each_stays_with_its_frame(comfy, server):
    save_controlnet(server.base_dir / "models" / OPENPOSE.directory / OPENPOSE.name)
    graph = shrunk(opened(comfy, "storybooth_pose_and_hires"), server)
    graph["pose2"] = {"class_type": "LoadImage", "inputs": {"image": "pose_2.png"}}
    graph["poses"]["inputs"]["images.image1"] = ["pose2", 0]
    graph = shrunk(graph, server)
    graph["book"]["inputs"]["only_frames"] = "2"
    [of_two] = server.images(server.run(graph), "save")
    graph["poses"]["inputs"] = {"images.image0": ["pose2", 0]}
    [alone] = server.images(server.run(graph), "save")
    graph["poses"]["inputs"] = {"images.image0": ["pose", 0]}
    [other] = server.images(server.run(graph), "save")
    assert of_two.tobytes() == alone.tobytes() != other.tobytes()


def test_find_my_settings_draws_each_strength_and_strength_0_shares_nothing(comfy, server):
    graph = shrunk(opened(comfy, "storybooth_find_my_settings"), server)
    graph["strengths"]["inputs"]["strengths"] = "6"
    graph["shown"] = {"class_type": "PreviewImage", "inputs": {"images": ["decode", 0]}}
    outputs = server.run(graph)
    score = r"[01]\.\d\d"
    row = rf"Strength (\d): likeness {score}, copied poses {score}, scenery bleed {score}"
    assert re.findall(row, outputs["compare"]["text"][0]) == ["0", "6"]
    assert len(server.images(outputs, "compare")) == 1

    del graph["compare"]
    graph["layout"]["inputs"]["only_frames"] = "2"
    alone = np.asarray(server.images(server.run(graph), "shown")[0], float)
    unshared, shared = (np.asarray(page) for page in server.images(outputs, "shown")[1::4])
    assert np.abs(unshared - alone).max() <= 2 < np.abs(shared - alone).max()
