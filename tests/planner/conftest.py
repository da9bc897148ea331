import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from storybooth.planner.llm.local import model_folder
from storybooth.tests.planner.scripted import sensible

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Stub(ThreadingHTTPServer):
    """A chat server on a free loopback port. `faults` are served first, one to a request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.faults, self.seen, self.extra = [], [], {}
        self.replies = {}  # by stage, in place of the sensible one
        self.models = ["only-model"]
        self.closing = threading.Event()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, dict(self.headers), None))
        self.say(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, dict(self.headers), body))
        if self.server.faults:
            fault = self.server.faults.pop(0)
            return fault(self) if callable(fault) else self.say(*fault)
        if "response_format" not in body:
            return self.say(200, {})
        wanted = body["response_format"]["json_schema"]
        stage, asked = wanted["name"], body["messages"][-1]["content"]
        reply = self.server.replies.get(stage) or sensible(stage, wanted["schema"], asked)
        choice = {"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}
        self.say(200, {"choices": [choice], **self.server.extra})

    def say(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture
def start_stub():
    started = []

    def start():
        started.append(Stub())
        threading.Thread(target=started[-1].serve_forever, args=(0.01,), daemon=True).start()
        return started[-1]

    yield start
    for each in started:
        each.closing.set()
        each.shutdown()
        each.server_close()


@pytest.fixture
def stub(start_stub):
    return start_stub()


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """The 135M model's folder, downloaded as for an artist, and the progress that was shown."""
    shown = []
    root = tmp_path_factory.mktemp("models") / "LLM"
    return model_folder(SMALL_MODEL, [root], lambda *step: shown.append(step)), shown
