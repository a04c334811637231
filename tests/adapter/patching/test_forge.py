import time

import pytest

from tests.support.fake_forge import TOKEN, FakeForge
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.patching import forge as forges
from tonttu_adapter.patching.forge import Forge


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(forges, "_resting_until", {})
    with FakeForge(tmp_path) as fake:
        fake.pulls.append({"number": 1, "branch": "tonttu/fix", "state": "open"})
        yield fake


def client(site, flavour="gitea"):
    site.flavour = flavour
    return Forge.at(site.url, flavour, TOKEN)


@pytest.mark.parametrize(
    ("status", "headers", "minutes"),
    [
        (403, lambda: {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1790}, 30),
        (403, lambda: {"x-ratelimit-remaining": 9, "x-ratelimit-reset": int(time.time()) + 1790}, 1),
        (429, lambda: {"retry-after": 300}, 5),
    ],
)
def test_a_forge_that_limits_the_rate_is_left_alone(site, status, headers, minutes):
    site.interruptions.append((status, b'{"message": "API rate limit exceeded"}', headers()))
    for _ in range(2):
        with pytest.raises(AdapterError, match=f"try again in {minutes} min"):
            client(site, "github").pull(1)
    assert len(site.requests) == 1


def test_a_renamed_repository_is_followed(site):
    site.interruptions.append((301, b"", {"Location": "/api/v3/repos/aino/homelab/pulls/1"}))
    assert client(site, "github").pull(1).state == "open"


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [(502, b"{}", "uncertain"), (201, b"null", "uncertain"), (422, b"{}", "unavailable")],
)
def test_only_a_refusal_proves_that_no_pull_request_was_opened(site, status, body, kind):
    site.interruptions.append((status, body))
    with pytest.raises(AdapterError) as failure:
        client(site).open_pull("tonttu/fix", "main", "Fix", "")
    assert failure.value.kind == kind


@pytest.mark.parametrize("flavour", ["gitea", "github"])
def test_a_forks_branch_of_the_same_name_is_not_ours(site, flavour):
    site.pulls.append({"number": 2, "branch": "tonttu/fix", "state": "open", "fork": "eve"})
    assert client(site, flavour).find_pull("tonttu/fix").number == 1


def test_a_pull_request_that_forgejo_cannot_load_is_called_that(site):
    site.pulls[0]["is_broken"] = True
    with pytest.raises(AdapterError, match="could not load"):
        client(site).pull(1)
