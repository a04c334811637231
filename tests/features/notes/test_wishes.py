import pytest

from tonttu.features.notes.wishes import fact_to_keep


@pytest.mark.parametrize(
    "fact",
    [
        "the NAS sleeps from 01:00 to 06:00",
        "plex runs on the NUC, which is in the attic",
        "sonarr needs the vpn, that is why it starts last",
        "error 502 means the proxy is down",
        "warning in sonarr is harmless",
        "sonarr throws error on start, ignore it",
        "warning from traefik should be ignored",
        "backup failure on sundays happens because the NAS sleeps",
        "backups crash on sundays",
        "time machine runs at 3",
        "the outage last week was a dead PSU",
        "jellyfin crashed yesterday because the disk was full",
        "the NAS sleeps at 1, it is back at 6",
        "if the vpn drops, sonarr fails again",
        "when plex is down, check the mount",
        "I moved the photos to /mnt/tank, never move them again",
        'the hint is "why did it rain"',
        "the wiki is at http://wiki.lan/?page=home",
    ],
)
def test_an_order_gives_its_fact(fact):
    assert fact_to_keep(f"Remember that {fact}") == fact


@pytest.mark.parametrize(
    "story",
    [
        "jellyfin crash yesterday? it's down again",
        "jellyfin crash yesterday, it’s down again",
        "jellyfin crash yesterday its back",
        "error from sonarr, why did it happen",
        "error from sonarr why did it happen",
        "error from sonarr",
        "weird dns thing we had last week",
        "time plex ate all the ram",
        "time when the disk filled up",
        "502 on nextcloud. look into it",
        "outage?!",
        "I moved plex to the new disk, it is down again",
        "sonarr could not reach its database, same thing today",
        "we changed the port, can you check if it worked",
        "plex was slow on friday. what caused it",
        "immich upgrade, any idea what broke",
    ],
)
def test_a_story_or_a_question_gives_none(story):
    assert fact_to_keep(f"remember that {story}") is None
