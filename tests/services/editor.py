"""Makes and runs workflows in a real n8n, through the API of its editor."""

import time
import uuid
from itertools import pairwise

import httpx


def node(name, kind, version, **parameters):
    return {"name": name, "type": f"n8n-nodes-base.{kind}", "typeVersion": version, "parameters": parameters}


class Editor:
    """On exit it archives the workflows that it made."""

    def __init__(self, url, email, password):
        self.url = url
        self._http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self._made = []
        self.send("POST", "login", emailOrLdapLoginId=email, password=password)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for workflow in self._made:
            self.send("POST", f"workflows/{workflow}/archive")
        self._http.close()

    def send(self, method, path, **body):
        response = self._http.request(method, f"/rest/{path}", json=body)
        assert response.is_success, response.text
        for cookie in self._http.cookies.jar:
            cookie.secure = False  # A browser makes the same exception for localhost.
        return response.json()["data"]

    def publish(self, name, *steps, exposed=True):
        """A webhook followed by `steps`. Returns the webhook's path."""
        path = uuid.uuid4().hex
        hook = node("Hook", "webhook", 2, path=path, httpMethod="POST", responseMode="lastNode")
        chain = [hook | {"webhookId": path}, *steps]
        made = self.send(
            "POST",
            "workflows",
            name=name,
            settings={"executionOrder": "v1"},
            nodes=[each | {"id": f"n{at}", "position": [200 * at, 0]} for at, each in enumerate(chain)],
            connections={
                left["name"]: {"main": [[{"node": right["name"], "type": "main", "index": 0}]]}
                for left, right in pairwise(chain)
            },
        )
        self._made.append(made["id"])
        self.send("POST", f"workflows/{made['id']}/activate", versionId=made["versionId"])
        if exposed:
            self.send("PATCH", "mcp/workflows/toggle-access", availableInMCP=True, workflowIds=[made["id"]])
        return path

    def fire(self, path, **request):
        """The run's HTTP status. A webhook answers 404 for its first few seconds."""
        deadline = time.monotonic() + 60
        while (status := self._http.post(f"/webhook/{path}", **request).status_code) == 404:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return status
