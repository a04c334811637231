"""Runs beside a new n8n: makes its owner and one failed run of a workflow, and prints the MCP token."""

import sys
import time
from contextlib import suppress

import httpx
from editor import Editor, node

URL, EMAIL, PASSWORD = "http://127.0.0.1:5678", "owner@lab.test", "Lab-owner-1"


def await_readiness():
    for _ in range(240):
        with suppress(httpx.TransportError):
            if httpx.get(f"{URL}/healthz/readiness").is_success:
                return
        time.sleep(1)
    sys.exit("n8n did not start.")


await_readiness()
owner = {"email": EMAIL, "password": PASSWORD, "firstName": "Lab", "lastName": "Owner"}
httpx.post(f"{URL}/rest/owner/setup", json=owner, timeout=60).raise_for_status()
editor = Editor(URL, EMAIL, PASSWORD)
editor.fire(editor.publish(sys.argv[1], node("Stop", "stopAndError", 1, errorMessage="The disk is full")))
print(editor.send("POST", "mcp/api-key/rotate")["apiKey"])
