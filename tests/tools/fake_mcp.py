"""An MCP server over streamable HTTP, written by hand so that it can list and answer anything at all."""

import gzip
import json
import queue
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.serving import Serving

READ_ONLY = {"readOnlyHint": True}
HANG_UP = object()
_SENT_WITH_400 = (-32020, -32021, -32022)


def tool(name, description="", annotations=READ_ONLY, schema=None):
    schema = {"type": "object", "properties": {"text": {"type": "string"}}} if schema is None else schema
    return {"name": name, "description": description, "annotations": annotations, "inputSchema": schema}


def text(words, **more):
    return {"result": {"content": [{"type": "text", "text": words}], **more}}


def write_config(folder, **servers):
    folder.mkdir(exist_ok=True)
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))


class FakeMcp(Serving):
    """`answers` are played in order; afterwards each call is answered with its tool's name."""

    def __init__(self, *tools, name="fake"):
        self.name, self.tools = name, list(tools)
        self.compresses = self.sends_events = False
        self.page_size = 1000
        self.is_sessionless = False
        """Speaks the protocol of 2026, and ends each subscription at once."""
        self.status = None
        self.token = None
        self.answers, self.calls, self.requests = [], [], []
        self.sessions = set()
        self.awake = threading.Event()
        self.awake.set()
        self.notices = queue.Queue()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/mcp"

    def __exit__(self, *_):
        self.awake.set()
        self.notices.put(None)
        super().__exit__()

    def announce_change(self):
        self.notices.put({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})

    def answer(self, method, params):
        answer = self._answer(method, params)
        if self.is_sessionless and "result" in answer:
            answer["result"] |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        return answer

    def _answer(self, method, params):
        if self.is_sessionless and method == "server/discover":
            return {
                "result": {
                    "supportedVersions": ["2026-07-28"],
                    "capabilities": {"tools": {"listChanged": True}},
                }
            }
        if method == "subscriptions/listen":
            return {"result": {}}
        if method == "initialize":
            info, abilities = {"name": self.name, "version": "1"}, {"tools": {"listChanged": True}}
            return {
                "result": {"protocolVersion": "2025-06-18", "capabilities": abilities, "serverInfo": info}
            }
        if method == "tools/list":
            # A cursor is opaque, so the second page's is the one that is most easily mistaken: empty.
            page = len(params["cursor"]) + 1 if "cursor" in params else 0
            start, end = page * self.page_size, (page + 1) * self.page_size
            more = {"nextCursor": "+" * page} if end < len(self.tools) else {}
            return {"result": {"tools": self.tools[start:end], **more}}
        if method == "tools/call":
            self.calls.append(params)
            return self.answers.pop(0) if self.answers else text(f"{self.name} ran {params['name']}")
        return {"error": {"code": -32601, "message": "Method not found"}}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        fake = self.server.fake
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fake.requests.append(request)
        fake.awake.wait(60)
        session = self.headers.get("Mcp-Session-Id")
        if fake.status:
            return self._send(fake.status)
        if fake.token and self.headers.get("Authorization") != f"Bearer {fake.token}":
            return self._send(401)
        if request["method"] == "initialize":
            fake.sessions.add(session := uuid.uuid4().hex)
        if session not in fake.sessions and not fake.is_sessionless:
            return self._send(404 if session else 400)
        if "id" not in request:
            return self._send(202)
        if (answer := fake.answer(request["method"], request.get("params") or {})) is HANG_UP:
            return None
        status = 400 if answer.get("error", {}).get("code") in _SENT_WITH_400 else 200
        return self._send(status, {"jsonrpc": "2.0", "id": request["id"], **answer}, session)

    def do_GET(self):
        fake = self.server.fake
        if self.headers.get("Mcp-Session-Id") not in fake.sessions:
            return self._send(fake.status or 405)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        while notice := fake.notices.get():
            self.wfile.write(f"event: message\ndata: {json.dumps(notice)}\n\n".encode())
        return fake.notices.put(None)

    def do_DELETE(self):
        self._send(200)

    def _send(self, status, body=None, session=None):
        content, media_type = (json.dumps(body).encode(), "application/json") if body else (b"", "text/plain")
        if body and self.server.fake.sends_events:
            content, media_type = b"data: %b\n\n" % content, "text/event-stream"
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        if self.server.fake.compresses:
            content = gzip.compress(content)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        if session:
            self.send_header("Mcp-Session-Id", session)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
