import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonttu.features.diagnosis.understanding import Wish, understand
from tonttu.features.reading.words import read_words
from tonttu_adapter.schema import ContainerSummary, Port


def container(name, image="busybox", project=None, service=None, port=None, hosts=()):
    ports = [Port(container_port=80, host_port=port)] if port else []
    fields = {"project": project, "service": service, "ports": ports, "hosts": list(hosts)}
    return ContainerSummary(id=name.encode().hex(), name=name, image=image, state="running", **fields)


INVENTORY = [
    container("jellyfin", "jellyfin/jellyfin:10", port=8096, hosts=["films.home.example"]),
    container("immich_server", "ghcr.io/immich-app/immich-server", "immich", "immich-server", 2283),
    container("immich_postgres", "postgres:16", "immich", "database"),
    container("immich_redis", "valkey/valkey", "immich", "redis"),
    container("shop-web-1", "python:3", "shop", "web"),
    container("shop-db-1", "mariadb:11", "shop", "db"),
    container("home-assistant", "homeassistant/home-assistant"),
    container("vault", "vaultwarden/server:1"),
    container("sonarr"),
    container("crashplan"),
    container("mill-worker-1", "python:3", "mill", "worker"),
    container("error-pages"),
    container("backup"),
    container("logger"),
    container("edge", "traefik:v3"),
]
IMMICH = "immich_server immich_postgres immich_redis"


def read(question, earlier=""):
    asked = understand(read_words(question), INVENTORY, [c for c in INVENTORY if c.name in earlier.split()])
    return asked.wish, " ".join(c.name for c in asked.containers) or asked.unknown_name


@pytest.mark.parametrize(
    ("question", "about"),
    [
        ("Why is Jellyfin down?", "jellyfin"),
        ("jellyfin won’t start", "jellyfin"),
        ("whats wrong with jelyfin", "jellyfin"),
        ("is jelly fin ok?", "jellyfin"),
        ("what happened to sonarr", "sonarr"),
        ("is sonarr back yet?", "sonarr"),
        ("is sonarr back up?", "sonarr"),
        ("is backup up?", "backup"),
        ("sonarr behaving?", "sonarr"),
        ("has immich recovered?", IMMICH),
        ("I moved jellyfin to another rack, does it look stable now?", "jellyfin"),
        ("should I worry about sonarr?", "sonarr"),
        ("is everything happy?", ""),
        ("sonarr keeps restarting", "sonarr"),
        ("why did sonarr run out of memory?", "sonarr"),
        ("why can't sonarr write to the disk?", "sonarr"),
        ("I get a 502 on https://films.home.example/web", "jellyfin"),
        ("nothing answers on port 8096", "jellyfin"),
        ("http://nas:2283 is not loading", "immich_server"),
        ("immich is not loading", IMMICH),
        ("is immich's database up?", "immich_postgres"),
        ("is immich postgres healthy?", "immich_postgres"),
        ("why is the shop db down", "shop-db-1"),
        ("home assistant is broken", "home-assistant"),
        ("vaultwarden gives me errors", "vault"),
        ("did the backup fail?", "backup"),
        ("is the proxy ok?", "edge"),
        ("sonarr keeps saying that its worker has died", "sonarr"),
        ("does sonarr need a new login? i see errors", "sonarr"),
        ("i moved crashplan and it will not start", "crashplan"),
        ("sonarr.home.example gives a 502", "sonarr"),
        ("are sonarr and worker down?", "sonarr mill-worker-1"),
        ("the sonarr widgets all show an error now", "sonarr"),
        ("the sonarr log is full of errors since today, what is that?", "sonarr"),
        ("I see lots of errors in the sonarr log, is something broken?", "sonarr"),
        ("sonarr isnt updating my shows", "sonarr"),
        ("sonarr calendar stopped updating", "sonarr"),
        ("are sonarr and jellyfin up?", "sonarr jellyfin"),
        ("Warum lädt Jellyfin nicht?", "jellyfin"),
        ("pourquoi sonarr ne démarre pas ?", "sonarr"),
        ("¿Por qué está caído jellyfin?", "jellyfin"),
        ("mikä jellyfinissä on vikana?", "jellyfin"),
        ("почему sonarr не работает?", "sonarr"),
        ("jellyfin为什么挂了", "jellyfin"),
        ("is logger ok, or acting weird?", "logger"),
        ("why is the plex server down?", "plex"),
        ("what happened to plex?", "plex"),
        ("jellyfin", "jellyfin"),
        ("immich gives errors, though the database seems fine", IMMICH),
        ("I start sonarr and nothing happens, no logs at all", "sonarr"),
        ("can't log in to sonarr", "sonarr"),
        ("errors in the sonarr log, is something broken?", "sonarr"),
        ("one of the immich containers has exited", IMMICH),
        ("nothing answers on port 8443 any more", "8443"),
        ("wiki.home.example gives a 502", "wiki.home.example"),
        ("set up immich and the app exits at once. postgres is up!", IMMICH),
        ("did immich come back after the power cut?", IMMICH),
        ("the kids say that cartoons do not play on the telly", ""),
        ("anything wrong?", ""),
        ("Is everything OK at home this morning?", ""),
        ("which containers are not running?", ""),
        ("onko kaikki kunnossa?", ""),
        ("why is plex down?", "plex"),
        ("why is radarr down again?", "radarr"),
        ("is uptime-kuma running?", "uptime-kuma"),
        ("почему plex не работает?", "plex"),
    ],
)
def test_a_question_about_trouble_and_its_subject(question, about):
    assert read(question) == (Wish.CAUSE, about)


@pytest.mark.parametrize(
    ("question", "wish", "about"),
    [
        ("what uses the most memory?", Wish.MEMORY, ""),
        ("why is jellyfin using so much RAM?", Wish.MEMORY, "jellyfin"),
        ("Welcher Container braucht am meisten Arbeitsspeicher?", Wish.MEMORY, ""),
        ("what is eating my cpu", Wish.CPU, ""),
        ("how much disk space is left?", Wish.DISK, ""),
        ("which port does jellyfin use?", Wish.SETTINGS, "jellyfin"),
        ("what is the memory limit of sonarr?", Wish.SETTINGS, "sonarr"),
        ("which image does error-pages run?", Wish.IMAGES, "error-pages"),
        ("how many containers are running?", Wish.CONTAINERS, ""),
        ("what is running?", Wish.CONTAINERS, ""),
        ("show the logs of the crashed sonarr", Wish.LOGS, "sonarr"),
        ("latest errors from jellyfin", Wish.ERRORS, "jellyfin"),
        ("what restarted last night?", Wish.EVENTS, ""),
        ("how hot is the machine?", Wish.HOST, ""),
        ("sonarr ports", Wish.SETTINGS, "sonarr"),
        ("where does sonarr keep its data?", Wish.VOLUMES, "sonarr"),
        ("any errors in the sonarr log?", Wish.ERRORS, "sonarr"),
        ("which containers belong to immich?", Wish.CONTAINERS, IMMICH),
        ("I gave sonarr a new config file this morning", Wish.UNCLEAR, "sonarr"),
        ("how many films does jellyfin have?", Wish.UNCLEAR, "jellyfin"),
        ("is jellyfin good for audiobooks?", Wish.UNCLEAR, "jellyfin"),
        ("jellyfin makes the children happy", Wish.UNCLEAR, "jellyfin"),
        ("which jellyfin films are available?", Wish.UNCLEAR, "jellyfin"),
        ("is dinner ready?", Wish.UNCLEAR, ""),
        ("Miért állt le a jellyfin?", Wish.UNCLEAR, "jellyfin"),
        ("write a poem about a broken robot named Bob", Wish.UNCLEAR, ""),
        ("why is the sky blue at noon but red at dusk?", Wish.UNCLEAR, ""),
        ("I don't know", Wish.UNCLEAR, ""),
        ("ok thanks", Wish.UNCLEAR, ""),
        ("hello, how are you doing?", Wish.UNCLEAR, ""),
    ],
)
def test_other_questions_are_no_diagnosis(question, wish, about):
    assert read(question) == (wish, about)


@pytest.mark.parametrize(
    ("question", "wish", "about"),
    [
        ("and its database?", Wish.CAUSE, "immich_postgres"),
        ("und die Datenbank?", Wish.CAUSE, "immich_postgres"),
        ("is its cache ok?", Wish.CAUSE, "immich_redis"),
        ("show its last errors", Wish.ERRORS, "immich_server"),
        ("how much memory does it use?", Wish.MEMORY, "immich_server"),
        ("why is it so weird?", Wish.CAUSE, "immich_server"),
        ("ok thanks", Wish.UNCLEAR, ""),
        ("why?", Wish.CAUSE, "immich_server"),
        ("how do I fix it?", Wish.UNCLEAR, "immich_server"),
        ("and sonarr?", Wish.CAUSE, "sonarr"),
        ("anything else wrong?", Wish.CAUSE, ""),
        ("why is plex down again?", Wish.CAUSE, "plex"),
        ("what uses the most memory?", Wish.MEMORY, ""),
        ("what is it that uses the most memory?", Wish.MEMORY, ""),
        ("thanks, that helped", Wish.UNCLEAR, ""),
        ("thanks, that is good", Wish.UNCLEAR, ""),
        ("is it back?", Wish.CAUSE, "immich_server"),
        ("is it back up?", Wish.CAUSE, "immich_server"),
        ("great, is it back to normal?", Wish.CAUSE, "immich_server"),
    ],
)
def test_the_subject_carries_over(question, wish, about):
    assert read(question, earlier="immich_server") == (wish, about)


@given(st.text(), st.text())
def test_a_name_is_found_among_any_words(before, after):
    assert "sonarr" in read(f"{before} . sonarr . {after}")[1]
