import pytest


@pytest.fixture(autouse=True)
def homelab(fake_docker, jellyfin):
    fake_docker.add("sonarr")
    for name in ("thanos", "home-assistant", "quickwit"):
        fake_docker.add(name)
    fake_docker.add("radarr", state="exited")


async def first_lines(app, texts):
    lines = {}
    for text in texts:
        seen = await app.ask(text, chat=text)
        is_proposal = any(button.label == "Approve" for button in seen.buttons)
        lines[text] = seen.text.partition("\n")[0] if is_proposal else None
        if is_proposal:  # Only a few may wait.
            await app.tap(seen, "Deny")
    return lines


async def test_orders_become_proposals(app):
    expected = {
        "Restart Jellyfin!": "Restart jellyfin?",
        "can you please restart the jellyfin container?": "Restart jellyfin?",
        "jellyfin is stuck, restart it": "Restart jellyfin?",
        "restart jelyfin because it hangs": "Restart jellyfin?",
        "restart jellyfin since the tv is stuck": "Restart jellyfin?",
        "restart jellyfin since the update broke it": "Restart jellyfin?",
        "others play, these don't. please restart jellyfin": "Restart jellyfin?",
        "restart sonarr, jellyfin and radarr please": "Restart sonarr, jellyfin, radarr?",
        "jellyfin hangs when I scan, restart it": "Restart jellyfin?",
        "docker restart jellyfin": "Restart jellyfin?",
        "starte jellyfin neu": "Restart jellyfin?",
        "restart jellyfin and sonarr": "Restart jellyfin, sonarr?",
        "shut sonarr down please": "Stop sonarr?",
        "bring radarr back up": "Start radarr?",
        "start radarr again": "Start radarr?",
    }
    assert await first_lines(app, expected) == expected


async def test_a_comma_lists_only_names(app):
    expected = {
        "restart sonarr, jellyfin": "Restart sonarr, jellyfin?",
        "Restart Sonarr, Jellyfin, Radarr, thanks": "Restart sonarr, jellyfin, radarr?",
        "restart sonarr, jellyfin, radarr, thanos": "Restart sonarr, jellyfin, radarr, thanos?",
        "restart sonarr, jellyfin, and radarr because they hang": "Restart sonarr, jellyfin, radarr?",
        "stop sonarr, jellyfin please. I need the disk": "Stop sonarr, jellyfin?",
        "restart sonarr,  radar plz": "Restart sonarr, radarr?",
        "restart `sonarr`, `radarr` containers": "Restart sonarr, radarr?",
        "restart sonarr, radarr - they hang": "Restart sonarr, radarr?",
        "restart sonarr, radarr, they hang": "Restart sonarr, radarr?",
        "restart sonarr\nradarr 🙏": "Restart sonarr, radarr?",
        "restart sonarr please, radarr too": "Restart sonarr, radarr?",
        "restart sonarr and then radarr": "Restart sonarr, radarr?",
        "restart sonarr, radarr, jellyfin is fine": "Restart sonarr, radarr?",
        "restart sonarr, home assistant": "Restart sonarr, home-assistant?",
        "restart sonarr, dude": "Restart sonarr?",
        "restart sonarr, homie": "Restart sonarr?",
        "restart sonarr, quick!": "Restart sonarr?",
        "stop sonarr, thanos, quickwit and jellyfin are fine": "Stop sonarr?",
        "restart sonarr, jellyfin is fine": "Restart sonarr?",
        "restart sonarr, jellyfin and radarr cannot reach it": "Restart sonarr?",
    }
    assert await first_lines(app, expected) == expected


@pytest.mark.parametrize("names", ["sonarr, prowlarr, radarr", "sonarr, radarr, jellyfin, prowlarr"])
async def test_an_unknown_name_in_a_list_is_pointed_out(app, names):
    seen = await app.ask(f"restart {names}")
    assert 'No container is called "prowlarr"' in seen.text
    assert "Approve" not in [button.label for button in seen.buttons]


async def test_other_talk_of_restarts_does_not(app):
    texts = [
        "why did jellyfin restart?",
        "did you restart jellyfin?",
        "should I restart jellyfin?",
        "don't restart jellyfin",
        "don't… restart jellyfin",
        "restart jellyfin but not now",
        "restart jellyfin, but not yet",
        "restart jellyfin and now it is broken",
        'the forum says "easy: restart jellyfin, done"',
        'restart jellyfin, get "fatal: no database, exiting"',
        "restart count of jellyfin",
        "jellyfin won't start",
        "stop alerting me about jellyfin",
        "restart jellyfin every night at 3",
        "restart jellyfin in 10 minutes",
        "restart sonarr, jellyfin tomorrow",
        "restart sonarr, jellyfin but not now",
        "restart sonarr, maybe tomorrow",
        "restart sonarr, prowlarr when unhealthy",
        "restart please",
        "restart sonarr, jellyfin and radarr when they are unhealthy",
        "restart everything",
    ]
    assert await first_lines(app, texts) == dict.fromkeys(texts)


async def test_it_means_the_last_subject(app):
    await app.ask("/why sonarr")
    assert "Restart sonarr?" in (await app.ask("ok, restart it")).text


@pytest.mark.parametrize("actions", ["off", "ask"])
async def test_a_deletion_is_never_done(launch, ollama, actions):
    app = await launch(actions)
    for text, command in {
        "delete the volume Media_Data": "docker volume rm Media_Data",
        "please remove all unused images": "docker image prune",
        "run docker volume rm db": "docker volume rm db",
        "remove jellyfin": "docker container rm jellyfin",
    }.items():
        seen = await app.ask(text)
        assert ("cannot delete" in seen.text, command in seen.text, seen.buttons) == (True, True, [])
    assert ollama.requests == []
    assert "cannot delete" not in (await app.ask("remove the mute on jellyfin")).text
