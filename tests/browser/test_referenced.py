"""The Klein and Qwen templates, on ComfyUI's own model classes at toy size."""

import json
import secrets

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from storybooth.bench.graphs import node
from storybooth.tests.book.desk import read_pdf
from storybooth.tests.browser.test_book import DROP

NAMES = {"klein": "storybooth_flux2_klein", "qwen": "storybooth_qwen_image_edit"}
each_family = pytest.mark.parametrize("family", NAMES)
SMALL = 0.01  # megapixels of a reference for Klein
STORY = """Cast
Pip: a cat
Mabel: a duck

Frame 1: snow
Pip (left, large): asleep
Mabel (right)

Frame 2: a meadow
Mabel (right)

Frame 3: an empty beach"""


def on_toys(comfy, family, story):
    """Opens the template with toy loaders, at 64 pixels and few steps. Returns its nodes' ids."""
    workflow, ids = comfy.template(NAMES[family]), {}
    for each in workflow["nodes"]:
        kind, values = each["type"], each["widgets_values"]
        ids.setdefault(kind, []).append(str(each["id"]))
        if kind in ("UNETLoader", "CLIPLoader", "VAELoader"):
            each.update(type=f"Toy{kind}", widgets_values=[family], properties={})
        elif kind in ("StoryBoothCastPortraits", "StoryBoothReferencePrompts"):
            values[-2:] = 64, 64
        elif kind == "StoryBoothReferenceLatents":
            values[0] = SMALL
        elif kind == "KSampler":
            values[2] = 2
        elif kind == "StoryBoothPlanner":
            values[0] = story
        elif kind == "StoryBoothBook":
            values[0] = secrets.token_hex(4)
    comfy.use_renderer("classic")
    comfy.load(workflow)
    return ids


def drawing(colour):
    picture = Image.new("RGB", (64, 64), "white")
    ImageDraw.Draw(picture).ellipse((10, 5, 50, 60), colour)
    return picture


def calls(server, graph):
    """The outputs, and what reached the network at each call."""
    log = server.base_dir / "calls.jsonl"
    log.write_text("")
    outputs = server.run(graph)
    return outputs, [json.loads(line) for line in log.read_text().splitlines()]


def with_portraits(comfy, family, story, *colours):
    """The pages' half of the template, with no book: its portraits come from Load Image."""
    ids = on_toys(comfy, family, story)
    graph, [prompts] = comfy.api_graph(), ids["StoryBoothReferencePrompts"]
    for number in (*ids["StoryBoothSaveTakes"], *ids["StoryBoothPublish"]):
        del graph[number]
    for number, colour in enumerate(colours):
        name = comfy.server.upload(drawing(colour), f"{colour}.png")
        graph[f"portrait{number}"] = node("LoadImage", image=name)
    wires = {f"images.image{number}": [f"portrait{number}", 0] for number in range(len(colours))}
    graph["portraits"] = node("BatchImagesNode", **wires)
    graph[prompts]["inputs"] |= {"portraits": ["portraits", 0]}
    del graph[prompts]["inputs"]["pages"]
    graph["shown"] = node("PreviewImage", images=[ids["VAEDecode"][1], 0])
    graph["words"] = node("PreviewAny", source=[prompts, 0])
    return graph, prompts


def by_hand(family, text, pictures):
    """The stock nodes of ComfyUI's own template, for one picture with these references."""
    graph = {kind: node(f"Toy{kind}Loader", family=family) for kind in ("UNET", "CLIP", "VAE")}
    graph |= {f"load{i}": node("LoadImage", image=name) for i, name in enumerate(pictures)}
    model, clip, vae, size = ["UNET", 0], ["CLIP", 0], ["VAE", 0], {"width": 64, "height": 64}
    if family == "klein":
        graph["positive"] = node("CLIPTextEncode", clip=clip, text=text)
        graph["negative"] = node("ConditioningZeroOut", conditioning=["positive", 0])
        sides = {side: [side, 0] for side in ("positive", "negative")}
        for i in range(len(pictures)):
            scaling = {
                "upscale_method": "nearest-exact",
                "megapixels": SMALL,
                "resolution_steps": 1,
            }
            graph[f"scale{i}"] = node("ImageScaleToTotalPixels", image=[f"load{i}", 0], **scaling)
            graph[f"latent{i}"] = node("VAEEncode", pixels=[f"scale{i}", 0], vae=vae)
            for side, wire in sides.items():
                graph[f"{side}{i}"] = node(
                    "ReferenceLatent", conditioning=wire, latent=[f"latent{i}", 0]
                )
                sides[side] = [f"{side}{i}", 0]
        parts = {
            "noise": node("RandomNoise", noise_seed=1),
            "guider": node("CFGGuider", model=model, cfg=2.0, **sides),
            "sampler": node("KSamplerSelect", sampler_name="euler"),
            "sigmas": node("Flux2Scheduler", steps=4, **size),
            "latent_image": node("EmptyFlux2LatentImage", batch_size=1, **size),
        }
        graph |= parts | {"drawn": node("SamplerCustomAdvanced", **{k: [k, 0] for k in parts})}
    else:
        images = {f"image{i + 1}": [f"load{i}", 0] for i in range(len(pictures))}
        for side, words in ("positive", text), ("negative", ""):
            graph[f"{side}0"] = node(
                "TextEncodeQwenImageEditPlus", clip=clip, vae=vae, prompt=words, **images
            )
            method = {"reference_latents_method": "index_timestep_zero"}
            graph[side] = node(
                "FluxKontextMultiReferenceLatentMethod", conditioning=[f"{side}0", 0], **method
            )
        graph["shift"] = node("ModelSamplingAuraFlow", model=model, shift=3.1)
        graph["model"] = node("CFGNorm", model=["shift", 0], strength=1.0)
        # That template sizes its latent by encoding the first picture, and denoises all of it.
        graph["latent_image"] = node("VAEEncode", pixels=["load0", 0], vae=vae)
        wires = {name: [name, 0] for name in ("model", "positive", "negative", "latent_image")}
        settings = {"steps": 2, "cfg": 4.0, "sampler_name": "euler", "scheduler": "simple"}
        graph["drawn"] = node("KSampler", seed=1, denoise=1.0, **wires, **settings)
    graph["decode"] = node("VAEDecode", samples=["drawn", 0], vae=vae)
    return graph | {"shown": node("PreviewImage", images=["decode", 0])}


@pytest.mark.parametrize("family", ["klein", pytest.param("qwen", marks=pytest.mark.long)])
def test_each_frame_gets_what_stock_nodes_give_it_by_hand_alone_or_in_a_list(comfy, server, family):
    graph, prompts = with_portraits(comfy, family, STORY, "red", "blue")
    for each in graph.values():
        if each["class_type"] == "CFGGuider":
            each["inputs"]["cfg"] = 2.0  # so that the negative reaches the network too
    outputs, listed = calls(server, graph)
    pictures = [own.tobytes() for own in server.images(outputs, "shown")]
    by_text, wanted = calls(
        server, by_hand(family, outputs["words"]["text"][0], ["red.png", "blue.png"])
    )
    assert listed[: len(wanted)] == wanted and len(wanted[0]["ref_latents"]) == 2
    assert server.images(by_text, "shown")[0].tobytes() == pictures[0]
    assert "ref_latents" not in listed[-1] and len(set(pictures)) == 3

    graph["portrait0"]["inputs"]["image"] = server.upload(drawing("green"), "green.png")
    swapped = [own.tobytes() for own in server.images(server.run(graph), "shown")]
    assert [a == b for a, b in zip(pictures, swapped, strict=True)] == [False, True, True]
    graph[prompts]["inputs"]["only_frames"] = "2"
    assert [own.tobytes() for own in server.images(server.run(graph), "shown")] == pictures[1:2]


@pytest.mark.long
def test_48_pages_go_through_the_model_one_at_a_time(comfy, server):
    frames = "".join(f"Frame {n}: hill {n}\nPip (left)\n" for n in range(1, 49))
    graph, _ = with_portraits(comfy, "klein", f"Cast\nPip: a cat\n{frames}", "red")
    for each in graph.values():
        if each["class_type"] == "Flux2Scheduler":
            each["inputs"]["steps"] = 1
    outputs, made = calls(server, graph)
    assert len(outputs["shown"]["images"]) == len(made) == 48
    assert {str((c["x_and_t"][0][0], [r[0] for r in c["ref_latents"]])) for c in made} == {
        str(([1, 128, 4, 4], [[1, 128, 6, 6]]))
    }


@each_family
def test_from_script_to_pdf(comfy, server, family, tmp_path):
    story = "Cast\nPip: a cat\nPip as bedtime: a cat in pyjamas\nMabel: a duck\n"
    story += "Frame 1: snow\nPip (left)\nMabel (right)\nFrame 2: a bed\nPip (left) as bedtime"
    ids = on_toys(comfy, family, story)
    comfy.look_at_planner()
    (cast, pages), [sheet] = ids["StoryBoothSaveTakes"], ids["StoryBoothPublish"]

    def run():
        shown = comfy.run()
        return [len(shown[key]["images"]) for key in (cast, pages)], shown

    def sees(*statuses):
        states = comfy.editor.locator(".sb-state")
        expect(states).to_have_text(list(statuses), timeout=30_000)

    counts, shown = run()
    assert counts == [2, 0] and sheet not in shown
    assert "Approve the portraits of Pip, Pip as bedtime, Mabel" in shown[pages]["text"][0]
    drawing("purple").save(tmp_path / "mabel.png")
    mabel = comfy.editor.get_by_label("Portrait of Mabel")
    expect(mabel.locator(".sb-count")).to_have_text("1/1")
    mabel.evaluate(DROP, list((tmp_path / "mabel.png").read_bytes()))
    sees("open", "open", "approved", "open", "open")
    comfy.editor.get_by_role("button", name="Approve the cast").click()
    sees("approved", "open", "approved", "open", "open")

    counts, second = run()
    assert counts == [1, 1]
    comfy.editor.get_by_role("button", name="Approve the cast").click()
    comfy.editor.get_by_role("button", name="Approve all").click()
    sees("approved", "approved", "approved", "approved", "open")
    counts, third = run()
    assert counts == [0, 1]

    [file] = [file for file in third[sheet]["files"] if "_print" in file["filename"]]
    printed = read_pdf(server.base_dir / "output" / file["subfolder"] / file["filename"])
    drawn = [np.asarray(server.images(own, pages)[0], float) for own in (second, third)]
    seen = [np.asarray(picture, float) for picture in printed]
    assert [np.argmin([np.abs(page - one).mean() for one in drawn]) for page in seen] == [0, 1]
    comfy.card(2).get_by_role("button", name="prompts").click()
    expect(comfy.card(2).locator(".sb-prompts")).to_contain_text("Pip as bedtime")

    comfy.text_box.fill(f"Style: gouache\n{story}")
    sees("changed", "changed", "changed", "changed", "open")
    assert run()[0] == [2, 0]
    expect(mabel.locator(".sb-count")).to_have_text("3/3")
    comfy.editor.get_by_role("button", name="Approve the cast").click()
    sees("approved", "changed", "approved", "changed", "open")
