"""A stand-in for Gitea, Forgejo or GitHub: real git over HTTP, and each one's rules for pull requests."""

import base64
import json
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.serving import Serving

TOKEN = "f0rge5ecret9c1d7e3b8a6f2d4c0e9b7a5f3d1c8e"
_VERSION = "2022-11-28"
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=Aino", "-c", "user.email=aino@example.com", *arguments]
    done = subprocess.run(command, env=os.environ | _ALONE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class FakeForge(Serving):
    def __init__(self, folder, flavour="gitea"):
        self.flavour = flavour
        self.bare = folder / "aino" / "homelab.git"
        self.bare.mkdir(parents=True)
        git(self.bare, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
        self.pulls = []
        self.hangs_up_after_creating = False
        self.requests = []
        self.interruptions = []
        """Each a status, a body and headers, to answer a request to the API with."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/aino/homelab.git"

    def branches(self):
        return git(self.bare, "for-each-ref", "--format=%(refname:short)", "refs/heads/tonttu").split()

    def merge(self, number=1):
        """As a squash, and the branch is then deleted."""
        pull = self.pulls[number - 1]
        commit = git(
            self.bare, "commit-tree", f"{pull['branch']}^{{tree}}", "-p", "main", "-m", pull["title"]
        )
        git(self.bare, "update-ref", "refs/heads/main", commit)
        git(self.bare, "update-ref", "-d", f"refs/heads/{pull['branch']}")
        pull.update(state="closed", merged_as=commit)
        return commit

    def answer(self, method, path, query, body):
        version = "v3" if self.flavour == "github" else "v1"
        if not (parts := re.fullmatch(rf"/api/{version}/repos/aino/homelab/pulls(?:/(\d+))?", path)):
            return 404, {"message": "Not Found"}
        if parts[1] and int(parts[1]) > len(self.pulls):
            return 404, {"message": "Not Found"}
        if parts[1]:
            return 200, self._told(self.pulls[int(parts[1]) - 1])
        return self._create(json.loads(body)) if method == "POST" else (200, self._listed(query))

    def _create(self, wanted):
        is_github = self.flavour == "github"
        if wanted["head"] not in self.branches() or not wanted.get("title"):
            return 422 if is_github else 404, {"message": "Validation Failed"}
        if any(each["branch"] == wanted["head"] and each["state"] == "open" for each in self.pulls):
            return 422 if is_github else 409, {"message": "A pull request already exists"}
        self.pulls.append(
            {"number": len(self.pulls) + 1, "branch": wanted["head"], "state": "open", **wanted}
        )
        return 201, self._told(self.pulls[-1])

    def _listed(self, query):
        pulls = [each for each in self.pulls[::-1] if query.get("state", "open") in ("all", each["state"])]
        if self.flavour == "github" and ":" in query.get("head", ""):
            pulls = [each for each in pulls if _label(each) == query["head"]]
        name, most = ("per_page", 100) if self.flavour == "github" else ("limit", 50)
        size = min(int(query.get(name, 30)), most)
        start = (int(query.get("page", 1)) - 1) * size
        return [self._told(each) for each in pulls[start : start + size]]

    def _told(self, pull):
        is_github, branch, merged_as = self.flavour == "github", pull["branch"], pull.get("merged_as")
        if pull.get("is_broken") and not is_github:
            return None
        ref = f"refs/pull/{pull['number']}/head" if merged_as and not is_github else branch
        return {
            "number": pull["number"],
            "html_url": f"{self.url.removesuffix('.git')}/pulls/{pull['number']}",
            "state": pull["state"],
            "head": {"ref": ref}
            | (
                {"label": _label(pull)}
                if is_github
                else {"label": branch, "repo_id": 2 if "fork" in pull else 1}
            ),
            "base": {"label": "aino:main"} if is_github else {"label": "main", "repo_id": 1},
            "merged_at": merged_as and "2027-01-02T10:00:00Z",
            "merge_commit_sha": merged_as or ("7" * 40 if is_github else None),
        }


def _label(pull):
    return f"{pull.get('fork', 'aino')}:{pull['branch']}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        forge, url = self.server.forge, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        scheme, _, offered = self.headers.get("Authorization", "").partition(" ")
        if not url.path.startswith("/api/"):
            if scheme == "Basic" and base64.b64decode(offered).decode().endswith(f":{TOKEN}"):
                return self._git(url, body)
            return self._send(401, b"", {"WWW-Authenticate": 'Basic realm="forge"'})
        if scheme.lower() not in ("token", "bearer") or offered != TOKEN:
            return self._send(401, b'{"message": "Bad credentials"}')
        forge.requests.append((self.command, url.path))
        if forge.interruptions:
            return self._send(*forge.interruptions.pop(0))
        if forge.flavour == "github" and not self.headers.get("User-Agent"):
            return self._send(403, b"Request forbidden by administrative rules.")
        if forge.flavour == "github" and self.headers.get("X-GitHub-Api-Version", _VERSION) != _VERSION:
            return self._send(400, b'{"message": "Not a supported version"}')
        status, answer = forge.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        if status == 201 and forge.hangs_up_after_creating:
            return None
        return self._send(status, json.dumps(answer).encode())

    do_POST = do_GET  # noqa: N815

    def _git(self, url, body):
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.forge.bare.parent.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "aino",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], env=os.environ | _ALONE | cgi, input=body, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._send(int(headers.pop("Status", "200").split()[0]), content, headers)

    def _send(self, status, content, headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
