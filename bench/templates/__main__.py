"""Rewrites workflows/. Run it after changing a node's inputs: tools/run.py bench templates"""

import json
import tempfile
from pathlib import Path

from ..graphs import node, storyboard_graph
from ..server import Client, comfy_server
from .canvas import workflow_of
from .recipes import templates
from .thumbnail import thumbnail

FOLDER = Path(__file__).resolve().parents[2] / "workflows"


def write_templates(client: Client) -> None:
    schemas = client.request("GET", "/object_info").json()
    for number, template in enumerate(templates()):
        text = json.dumps(workflow_of(template, schemas), indent=1)
        (FOLDER / f"{template.name}.json").write_text(text + "\n", encoding="utf-8", newline="\n")
        whole = storyboard_graph(template.script)
        graph = {key: whole[key] for key in ("checkpoint", "planner", "layout")}
        shown = client.run({**graph, "shown": node("PreviewImage", images=["layout", 4])})
        picture = thumbnail(client.images(shown, "shown"), template.label, number)
        picture.save(FOLDER / f"{template.name}.jpg", quality=88)
        print(FOLDER / f"{template.name}.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as base, comfy_server(Path(base), "--cpu") as server:
        write_templates(server)
