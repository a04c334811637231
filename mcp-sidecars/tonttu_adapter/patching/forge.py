"""Pull requests on Gitea, Forgejo and GitHub. Nothing here can merge one."""

import base64
import math
import re
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import RootModel, TypeAdapter, ValidationError

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.schema import FailureKind, Model

if TYPE_CHECKING:
    from httpx2 import Response

_T = TypeVar("_T")
_PAGE = 50
_MOST_PAGES = 10
_SSH = re.compile(r"ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/(.+)|(?:[^@/:]+@)?([^/:]+):(?!//)/?(.+)")
_RIGHTS = "give TONTTU_ADAPTER_FORGE_TOKEN write access to the repository's code and pull requests"


_SHORTEST_REST, _LONGEST_REST = 60, 3600
# By site, on the monotonic clock. GitHub bans a client that goes on asking while it is limited.
_resting_until: dict[str, float] = {}


class _Branch(Model):
    label: str | None = None
    repo_id: int | None = None
    """Gitea and Forgejo tell a fork's branch by this alone."""


class Pull(Model):
    number: int
    html_url: str
    state: str
    head: _Branch
    base: _Branch
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    """Before the merge, GitHub puts a trial merge here."""

    def is_from(self, branch: str) -> bool:
        return (self.head.label or "").rpartition(":")[2] == branch and self.head.repo_id == self.base.repo_id


@dataclass(frozen=True)
class Forge:
    site: str
    owner: str
    name: str
    is_github: bool
    token: str = field(repr=False)
    proxy: str | None = None

    @classmethod
    def at(cls, url: str, kind: str, token: str, proxy: str | None = None) -> Self | None:
        """None for an address that is no forge's, such as a folder's."""
        if ssh := _SSH.fullmatch(url):
            url = "https://{}/{}".format(*filter(None, ssh.groups()))
        if not (parts := re.fullmatch(r"(https?://.+)/([^/]+)/([^/]+?)(?:\.git)?/?", url)):
            return None
        is_github = kind == "github" or (kind == "auto" and urlsplit(url).hostname == "github.com")
        return cls(parts[1], parts[2], parts[3], is_github, token, proxy)

    @property
    def clone_url(self) -> str:
        return f"{self.site}/{self.owner}/{self.name}.git"

    @property
    def git_config(self) -> dict[str, str]:
        """All three take a token as the password of any user. A redirect would carry it elsewhere."""
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        return {"http.extraHeader": f"Authorization: Basic {login}", "http.followRedirects": "false"}

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        wanted = {"head": branch, "base": base, "title": title, "body": body}
        return self._one(self._send("POST", "", body=wanted), "uncertain")

    def find_pull(self, branch: str) -> Pull | None:
        """By its label: Gitea forgets `head.ref` once the branch is deleted. Both list the newest first."""
        head = f"{self.owner}:{branch}"
        query = {"head": head} if self.is_github else {"limit": str(_PAGE)}
        for page in range(1, _MOST_PAGES + 1):
            pulls = self._listed({"state": "all", "page": str(page), **query})
            ours = (each for each in pulls if each and each.is_from(branch))
            if (found := next(ours, None)) or not pulls:
                return found
        return None

    def require_pulls(self) -> None:
        self._listed({"per_page" if self.is_github else "limit": "1"})

    def pull(self, number: int) -> Pull:
        return self._one(self._send("GET", f"/{number}"), "unavailable")

    def _one(self, content: bytes, if_missing: FailureKind) -> Pull:
        """Forgejo and older Giteas answer null for a pull request that they fail to load."""
        if pull := self._parsed(RootModel[Pull | None], content).root:
            return pull
        raise AdapterError(if_missing, f"{self.site} could not load the pull request: see its log.")

    def _listed(self, query: Mapping[str, str]) -> list[Pull | None]:
        return self._parsed(list[Pull | None], self._send("GET", "", query=query))

    @property
    def _api(self) -> str:
        if urlsplit(self.site).hostname == "github.com":
            return "https://api.github.com"
        return f"{self.site}/api/{'v3' if self.is_github else 'v1'}"

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: Mapping[str, str] | None = None,
    ) -> bytes:
        import httpx2

        if time.monotonic() < _resting_until.get(self.site, 0):
            raise self._limited()
        url = f"{self._api}/repos/{self.owner}/{self.name}/pulls{path}"
        headers = {"Authorization": f"token {self.token}", "User-Agent": "tonttu"}
        # The next version has no `merge_commit_sha`.
        headers |= {"X-GitHub-Api-Version": "2022-11-28"} if self.is_github else {}
        try:
            with httpx2.Client(headers=headers, proxy=self.proxy, verify=_trust(), timeout=20) as client:
                # A renamed repository redirects. The library sends the token to no other host.
                answer = client.request(method, url, params=query, json=body, follow_redirects=True)
        except httpx2.HTTPError as error:
            message = f"{self.site} gave no answer ({type(error).__name__}): check it, and repo.url."
            raise AdapterError("unavailable" if method == "GET" else "uncertain", message) from None
        if rest := _rest_asked_by(answer):
            _resting_until[self.site] = time.monotonic() + rest
            raise self._limited()
        if not answer.is_success:
            # GitHub answers with a server error after ten seconds, whatever it has done by then.
            may_have_run = method != "GET" and answer.is_server_error
            kind: FailureKind = "uncertain" if may_have_run else "unavailable"
            raise AdapterError(kind, self._refusal(answer.status_code, answer.text))
        return answer.content

    def _limited(self) -> AdapterError:
        minutes = math.ceil((_resting_until[self.site] - time.monotonic()) / 60)
        return AdapterError(
            "unavailable", f"The rate limit of {self.site} is reached: try again in {minutes} min."
        )

    def _refusal(self, status: int, said: str) -> str:
        if status in (401, 403):
            return f"{self.site} refuses the token: {_RIGHTS}."
        if status == 404:
            return (
                f"{self.site} shows no pull requests of {self.owner}/{self.name}: check repo.url, and "
                f"{_RIGHTS}. For another kind of forge, set TONTTU_ADAPTER_FORGE=none."
            )
        return f"{self.site} answered {status}: {' '.join(said.split())[:200]}"

    def _parsed(self, shape: type[_T], content: bytes) -> _T:
        try:
            return TypeAdapter(shape).validate_json(content)
        except ValidationError:
            message = f"{self.site} does not answer like Gitea, Forgejo or GitHub: set TONTTU_ADAPTER_FORGE."
            raise AdapterError("unavailable", message) from None


def _rest_asked_by(answer: "Response") -> float:
    """Seconds, or 0 if the answer is not about a rate limit."""
    status, headers = answer.status_code, answer.headers
    if not (status == 429 or (status == 403 and "rate limit" in answer.text.lower())):
        return 0
    seconds, reset = 0.0, headers.get("x-ratelimit-reset", "")
    if (after := headers.get("retry-after", "")).isdecimal():
        seconds = int(after)
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        seconds = int(reset) - time.time()
    return min(max(seconds, _SHORTEST_REST), _LONGEST_REST)


@cache
def _trust() -> ssl.SSLContext:
    """Loading the authorities costs more than a request, and an open pull request is asked about often."""
    import httpx2

    return httpx2.create_ssl_context()
