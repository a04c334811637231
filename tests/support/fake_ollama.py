"""A stand-in for Ollama that plays back a script, and keeps the real server's rules.

ollama.script(calls(("container_logs", {"name": "db"})), says("The disk is full."))
"""

import json
import math
import random
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.serving import Serving

MODEL = "scripted"
DEFAULT_CONTEXT = 4096


@dataclass
class Step:
    text: str = ""
    thinking: str = ""
    calls: tuple = ()
    status: int = 200
    error: str = ""
    """With status 200, it arrives in mid-stream."""
    hang_up: bool = False
    hold: threading.Event | None = field(default=None)
    """The reply does not end until this is set."""


def says(text, **options):
    return Step(text=text, **options)


def calls(*name_and_arguments, **options):
    return Step(calls=name_and_arguments, **options)


class FakeOllama(Serving):
    """`requests` holds each chat request as it arrived, warm-ups aside."""

    def __init__(self, port=0):
        self.models = {MODEL: ["completion", "tools"]}
        self.aliases = {}
        """Names that stand for a model at ollama.com."""
        self.signed_in = True
        self.loaded = set()
        self.pulling = Step()
        """How the next pull ends."""
        self.trained_context = 32768
        self.chars_per_token = 4
        self.default = says("All is well.")
        self.requests = []
        self.warm_ups = []
        self.warming = says("Hi")
        self.embedded = []
        """Each text that was embedded."""
        self.synonyms = {}
        """Words that the embedding model takes for others."""
        self.headers = []
        self._steps = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.ollama = self
        self._server.handle_error = lambda *_: None  # Clients hang up in mid-reply on purpose.
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def script(self, *steps):
        """Each step is a `Step`, or a function from the request to one. Afterwards `default` is played."""
        self._steps.extend(steps)

    def answer(self, path, body):
        name = body.get("model", "")
        if path == "/api/version":
            return 200, [{"version": "0.40.16"}]
        if path == "/api/tags":
            return 200, [{"models": [{"name": each, "model": each, "size": 1 << 30} for each in self.models]}]
        if path == "/api/ps":
            return 200, [{"models": [{"name": _tagged(each), "size": 1 << 31} for each in self.loaded]}]
        if path == "/api/pull":
            return 200, self._pull(name)
        if name not in self.models:
            return 404, [{"error": f"model '{name}' not found"}]
        if path == "/api/show":
            info = {"llama.context_length": self.trained_context}
            real = self.aliases.get(name)
            remote = {"remote_host": "https://ollama.com:443", "remote_model": real} if real else {}
            return 200, [{"capabilities": self.models[name], "model_info": info} | remote]
        if path == "/api/embed":
            return self._embed(name, body["input"])
        if name.endswith((":cloud", "-cloud")) or name in self.aliases:
            return self._chat(body) if self.signed_in else (401, [{"error": "unauthorized"}])
        if body.get("keep_alive") == 0 and not body.get("messages") and not body.get("prompt"):
            self.loaded.discard(name)
            return 200, [{"model": name, "response": "", "done": True, "done_reason": "unload"}]
        self.loaded.add(name)
        return self._chat(body)

    def _embed(self, name, texts):
        if "embedding" not in self.models[name]:
            return 501, [{"error": "this model does not support embeddings"}]
        self.embedded += texts
        return 200, [{"model": name, "embeddings": [self._vector(text) for text in texts]}]

    def _vector(self, text):
        """Texts that share words point the same way."""
        chances = [random.Random(self.synonyms.get(word, word)) for word in re.findall(r"\w+", text.lower())]
        vector = [sum(chance.random() - 0.5 for chance in chances) for _ in range(128)]
        length = math.hypot(*vector) or 1
        return [value / length for value in vector]

    def _pull(self, name):
        layer = {"status": "pulling 0a1b2c", "digest": "sha256:0a1b2c", "total": 100}
        yield from ({"status": "pulling manifest"}, layer, layer | {"completed": 100})
        if self.pulling.hold:
            self.pulling.hold.wait(60)
        if self.pulling.error:
            yield {"error": self.pulling.error}
        elif not self.pulling.hang_up:
            self.models.setdefault(name, ["embedding"] if "embed" in name else ["completion", "tools"])
            yield {"status": "success"}

    def _chat(self, body):
        options = body.get("options", {})
        is_warm_up = options.get("num_predict") == 1 or not body.get("messages")
        (self.warm_ups if is_warm_up else self.requests).append(body)
        if body.get("tools") and "tools" not in self.models[body["model"]]:
            return 400, [{"error": f"{body['model']} does not support tools"}]
        if body.get("think") and "thinking" not in self.models[body["model"]]:
            return 400, [{"error": f"{body['model']} does not support thinking"}]
        tokens = int(len(json.dumps([body.get("messages"), body.get("tools")])) / self.chars_per_token)
        if tokens > options.get("num_ctx", DEFAULT_CONTEXT) and body.get("truncate") is False:
            return 400, [{"error": f"request ({tokens} tokens) exceeds the available context size"}]
        step = self.warming if is_warm_up else self._steps.popleft() if self._steps else self.default
        step = step(body) if callable(step) else step
        if step.status != 200:
            return step.status, [{"error": step.error}]
        return 200, self._lines(body["model"], step, tokens)

    def _lines(self, model, step, prompt_tokens):
        def line(done=False, **message):
            return {"model": model, "message": {"role": "assistant", "content": ""} | message, "done": done}

        if step.thinking:
            yield line(thinking=step.thinking)
        pieces = re.findall(r"\s*\S{1,4}|\s+", step.text)
        for piece in pieces:
            yield line(content=piece)
        for index, (name, arguments) in enumerate(step.calls):
            yield line(
                tool_calls=[{"id": f"call_{index}", "function": {"name": name, "arguments": arguments}}]
            )
        if step.hold:
            step.hold.wait(60)
        if step.error:
            yield {"error": step.error}
        elif not step.hang_up:
            counts = {"prompt_eval_count": prompt_tokens, "eval_count": len(pieces)}
            counts["eval_duration"] = len(pieces) * 50_000_000
            yield line(done=True) | {"done_reason": "stop"} | counts


def _tagged(name):
    return name if ":" in name else f"{name}:latest"


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.ollama.headers.append(dict(self.headers))
        status, lines = self.server.ollama.answer(self.path, body)
        self.send_response(status)
        self.send_header("Content-Type", "application/x-ndjson")
        self.end_headers()
        for line in lines:
            self.wfile.write(json.dumps(line).encode() + b"\n")

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@pytest.fixture
def ollama():
    with FakeOllama() as fake:
        yield fake
