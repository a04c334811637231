"""Anonymous reads from one repository, by the OCI distribution API. It never asks for a layer."""

import re
from dataclasses import dataclass
from typing import TypeVar
from urllib.request import parse_http_list, parse_keqv_list

import httpx
from pydantic import BaseModel, ValidationError

from tonttu.core.retry_after import seconds_to_wait
from tonttu.features.hygiene.destinations import may_follow
from tonttu_adapter.hygiene.reference import DOCKER_HUB, Reference

MOST_PAGES = 100
# Amazon's registries refuse a larger page.
_PAGE_SIZE = 1000
_MOST_HOPS = 6
_LARGEST_BODY = 8 << 20
_DEFAULT_PAUSE_SECONDS = 900
_LONGEST_PAUSE_SECONDS = 86_400
_DIGEST = re.compile(r"[a-z0-9]+:[0-9a-f]{32,128}")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
# Without the two kinds of index, a registry answers with the digest of one platform's image.
_ACCEPT = (
    "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json, "
    "application/json"
)

M = TypeVar("M", bound=BaseModel)


class RegistryError(Exception):
    """Its text completes "not checked: …", and never quotes the registry."""


class NotFoundError(RegistryError):
    pass


class UnreachableError(RegistryError):
    pass


class RateLimitError(RegistryError):
    def __init__(self, seconds: float) -> None:
        super().__init__("the registry's rate limit is reached")
        self.seconds = seconds


class _Token(BaseModel):
    token: str = ""
    access_token: str = ""


class _TagPage(BaseModel):
    tags: list[str] | None


class _Platform(BaseModel):
    architecture: str = ""


class _Member(BaseModel):
    digest: str
    platform: _Platform = _Platform()


class _Manifest(BaseModel):
    manifests: list[_Member] | None = None


@dataclass(frozen=True)
class Head:
    digest: str
    is_metered: bool
    """Whether reading a manifest would count as a pull. A HEAD request never does."""


@dataclass(frozen=True)
class Tags:
    names: list[str]
    is_complete: bool


class Repository:
    def __init__(self, client: httpx.AsyncClient, reference: Reference, *, allows_http: bool) -> None:
        self._client = client
        self._path = reference.path
        self._is_hub = reference.registry == DOCKER_HUB
        self._host = "registry-1.docker.io" if self._is_hub else reference.registry
        self._schemes = ["https", "http"] if allows_http else ["https"]
        self._tokens: dict[bytes, str] = {}
        self._tags: Tags | None = None

    async def head(self, tag: str) -> Head:
        response = await self._read("HEAD", f"manifests/{tag}")
        digest = response.headers.get("Docker-Content-Digest", "")
        if not _DIGEST.fullmatch(digest):
            raise RegistryError("the registry names no digest")
        return Head(digest, self._is_hub or "RateLimit-Limit" in response.headers)

    async def builds(self, digest: str, architecture: str) -> set[str]:
        """The images for one architecture behind a digest, which may name an index or a single image."""
        members = _parsed(_Manifest, await self._read("GET", f"manifests/{digest}")).manifests
        if members is None:
            return {digest}
        return {member.digest for member in members if member.platform.architecture == architecture}

    async def tags(self) -> Tags:
        self._tags = self._tags or await self._list_tags()
        return self._tags

    async def _list_tags(self) -> Tags:
        names: list[str] = []
        link = f"tags/list?n={_PAGE_SIZE}"
        for _ in range(MOST_PAGES):
            response = await self._read("GET", link)
            names += filter(_TAG.fullmatch, _parsed(_TagPage, response).tags or ())
            if "next" not in response.links:
                return Tags(names, is_complete=True)
            link = str(response.url.join(response.links["next"]["url"]))
        return Tags(names, is_complete=False)

    @property
    def _base(self) -> httpx.URL:
        return httpx.URL(f"{self._schemes[0]}://{self._host}/v2/{self._path}/")

    async def _read(self, method: str, link: str) -> httpx.Response:
        try:
            return await self._fetch(method, self._base.join(link))
        except (httpx.InvalidURL, httpx.DecodingError, ValueError) as error:
            raise RegistryError("the registry's answer cannot be read") from error
        except (httpx.TransportError, OSError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise UnreachableError(f"the certificate of {self._host} is not trusted") from error
            if len(self._schemes) == 1:
                raise UnreachableError(f"{self._host} cannot be reached") from error
        self._schemes.pop(0)
        return await self._read(method, link)

    async def _fetch(self, method: str, url: httpx.URL) -> httpx.Response:
        has_new_token = False
        for _ in range(_MOST_HOPS):
            response = await self._send(method, url, self._tokens.get(url.netloc, ""))
            scheme, _space, challenge = response.headers.get("WWW-Authenticate", "").partition(" ")
            if response.has_redirect_location:
                url, has_new_token = url.join(response.headers["Location"]), False
            elif response.status_code == 401 and scheme.lower() == "bearer" and not has_new_token:
                self._tokens[url.netloc], has_new_token = await self._token(challenge), True
            else:
                return _accepted(response)
        raise RegistryError("the registry redirects without end")

    async def _token(self, challenge: str) -> str:
        asked = parse_keqv_list([each for each in parse_http_list(challenge) if each.partition("=")[2]])
        query = {"scope": asked.get("scope", f"repository:{self._path}:pull")}
        query |= {"service": asked["service"]} if "service" in asked else {}
        realm = httpx.URL(asked.get("realm", "")).copy_merge_params(query)
        granted = _parsed(_Token, _accepted(await self._send("GET", realm, "")))
        return granted.token or granted.access_token

    async def _send(self, method: str, url: httpx.URL, token: str) -> httpx.Response:
        if not await may_follow(self._base, url):
            raise RegistryError("the registry points to an address that is not safe to follow")
        headers = {"Accept": _ACCEPT, "Accept-Encoding": "identity"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        async with self._client.stream(method, url, headers=headers) as response:
            body = bytearray()
            # Raw, so that a small compressed answer cannot swell past the limit.
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > _LARGEST_BODY:
                    raise RegistryError("the registry's answer is too large")
        response.headers.pop("Content-Encoding", None)
        return httpx.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=response.request
        )


def _accepted(response: httpx.Response) -> httpx.Response:
    match response.status_code:
        case 200:
            return response
        case 401 | 403:
            raise RegistryError("private, or not in the registry")
        case 404:
            raise NotFoundError("not in the registry")
        case 429:
            asked = seconds_to_wait(response.headers.get("Retry-After", ""))
            pause = _DEFAULT_PAUSE_SECONDS if asked is None else max(asked, 1)
            raise RateLimitError(min(pause, _LONGEST_PAUSE_SECONDS))
        case status:
            raise RegistryError(f"the registry answered with HTTP {status}")


def _parsed(shape: type[M], response: httpx.Response) -> M:
    try:
        return shape.model_validate_json(response.content)
    except ValidationError as error:
        raise RegistryError("the registry's answer cannot be read") from error
