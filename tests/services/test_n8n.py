"""Tonttu against a real n8n."""

import json
import os
import re
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.services.conftest import required
from tests.services.editor import node
from tests.support.fake_n8n import USED
from tests.support.fake_ollama import calls, says
from tests.support.leaks import everything_kept
from tonttu.features.n8n import client

pytestmark = pytest.mark.services

HEADER, URL_KEY, SET_VALUE, BODY, CALLER = (f"planted-{place}-7" for place in "abcde")


class TalkativeNas(BaseHTTPRequestHandler):
    """Turns every request down, and repeats what it was sent."""

    def do_GET(self):
        heard = " ".join([self.path.partition("?")[2], *(self.headers[f"X-{n}"] for n in ("A", "B", "C"))])
        body = json.dumps({"message": f"Backup user is locked: {heard}"}).encode()
        self.send_response(401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module", autouse=True)
def failures(editor):
    with HTTPServer(("127.0.0.1", 0), TalkativeNas) as nas:
        threading.Thread(target=nas.serve_forever, daemon=True).start()
        field = {"id": "a", "name": "note", "type": "string", "value": SET_VALUE}
        sent = {"X-A": HEADER, "X-B": "={{ $json.note }}", "X-C": "={{ $('Hook').item.json.body.word }}"}
        backup = editor.publish(
            "Nightly backup",
            node("Prepare", "set", 3.4, assignments={"assignments": [field]}, includeOtherFields=True),
            node(
                "Call NAS",
                "httpRequest",
                4.2,
                url=f"http://127.0.0.1:{nas.server_port}/backup?k={URL_KEY}",
                sendHeaders=True,
                headerParameters={"parameters": [{"name": k, "value": v} for k, v in sent.items()]},
            ),
        )
        stop = node("Check stock", "stopAndError", 1, errorMessage="The pantry is empty")
        shopping, hidden = editor.publish("Shopping", stop), editor.publish("Invoices", stop, exposed=False)
        fine = editor.publish("Weather", node("Rest", "noOp", 1))
        huge = {"json": {"word": BODY, "dump": "x" * 800_000}, "headers": {"Authorization": CALLER}}
        statuses = [editor.fire(path, **huge) for path in (backup, backup, shopping, hidden, fine)]
        nas.shutdown()
    assert statuses == [500, 500, 500, 500, 200]


async def test_failures_have_their_workflow_node_and_reason(start_app, n8n, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    text = (await (await start_app()).ask("/n8n")).text
    assert "2 workflows failed" in text and "Weather" not in text
    assert "✗ Nightly backup failed 2 times" in text and 'Node "Call NAS": Authorization failed' in text
    assert "(HTTP 401): Backup user is locked" in text and 'Node "Check stock": The pantry is empty' in text
    assert "their failures cannot be seen: Invoices." in text


async def test_planted_secrets_reach_nothing_and_the_traps_are_shut(start_app, n8n, ollama):
    attempts = [
        ("n8n_workflows", {}),
        ("n8n__verify_agent_mcp_server", {}),
        ("n8n__get_workflow_details", {}),
    ]
    ollama.script(calls(*attempts), says("The user is locked."))
    app = await start_app()
    turns = [await app.ask("which workflows failed, and why?"), await app.ask("/n8n nightly backup")]
    outcomes = {row["tool"]: row["outcome"] for row in await app.calls("model")}
    assert [outcomes[name] for name, _ in attempts] == ["ok", "refused", "refused"]
    kept = await everything_kept(app, ollama, *turns)
    assert (
        "user is locked" in kept
        and "planted-" not in kept
        and os.environ["TONTTU_TEST_N8N_TOKEN"] not in kept
    )
    (server,) = app.app.services.registry.attached
    open_to_code = {tool.name for tool in server.tools.values() if not tool.hidden_because}
    reads = (*USED, "validate_workflow", "get_workflow_details")
    assert open_to_code == {f"n8n__{name}" for name in reads} and len(server.tools) > 40


@pytest.fixture
def four_in_the_morning(monkeypatch):
    """A time zone in which what has just failed did so last night."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", f"LAB{datetime.now(UTC).hour - 4:+d}")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.model
async def test_the_real_model_tells_of_last_night(start_app, n8n, four_in_the_morning):
    model = {
        "TONTTU_OLLAMA_URL": required("TONTTU_TEST_OLLAMA_URL"),
        "TONTTU_MODEL": required("TONTTU_TEST_MODEL"),
    }
    seen = await (await start_app(**model)).ask("which workflows failed last night, and why?")
    assert all(
        fact in seen.text for fact in ("2 workflows failed since", "Nightly backup", "Call NAS", "401")
    )
    comment = seen.replies[1].blocks[0]
    assert comment.kind == "markdown" and re.search(r"(?i)pantry|authoriz|authentic|locked", comment.text)
