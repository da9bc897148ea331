import pytest
from PIL import Image

from storybooth.bench.server import ServerError, comfy_server


def preview_of(name):
    return {
        "load": {"class_type": "LoadImage", "inputs": {"image": name}},
        "show": {"class_type": "PreviewImage", "inputs": {"images": ["load", 0]}},
    }


def test_an_uploaded_picture_comes_back(server):
    name = server.upload(Image.new("RGB", (5, 3), (200, 10, 30)), "red.png", "swatches")
    (picture,) = server.images(server.run(preview_of(name)), "show")
    assert (picture.size, picture.getpixel((0, 0))) == ((5, 3), (200, 10, 30))


def test_a_refused_graph_raises_with_the_reason(server):
    with pytest.raises(ServerError, match=r"LoadImage.*absent\.png"):
        server.run(preview_of("absent.png"))
    with pytest.raises(ServerError, match="NoSuchNode"):
        server.run({"1": {"class_type": "NoSuchNode", "inputs": {}}})


def test_a_failing_node_raises_with_its_message(server):
    (server.base_dir / "input" / "broken.png").write_text("not a picture")
    with pytest.raises(ServerError, match=r"LoadImage: .*\w"):
        server.run(preview_of("broken.png"))


def test_a_server_that_cannot_start_shows_its_log(tmp_path):
    with pytest.raises(ServerError, match="--no-such-flag"):
        with comfy_server(tmp_path, "--no-such-flag"):
            pass
