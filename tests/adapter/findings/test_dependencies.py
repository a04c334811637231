"""The container that complains is often not the culprit."""

import pytest

from tests.adapter.findings.staging import (
    ago,
    card,
    diagnose,
    exited,
    log_lines,
    repeat,
    running,
    stopped,
    survey,
    unhealthy,
)
from tonttu_adapter.schema import Event, Port

DISK_FULL = 'FATAL:  could not write lock file "postmaster.pid": No space left on device'
REFUSED = (
    "[error] 7#7: *1 connect() failed (111: Connection refused) while connecting to upstream,"
    ' client: 172.18.0.1, server: _, request: "GET / HTTP/1.1", upstream: "http://172.18.0.3:8080/", host: "a.lan"'
)
TRAEFIK_LABELS = {"hosts": ["app.lan"], "labels": {"traefik.http.routers.app.rule": "Host(`app.lan`)"}}


def service(name):
    return {"project": "shop", "service": name}


@pytest.mark.parametrize(
    "error",
    [
        "Error: getaddrinfo ENOTFOUND db",
        "dial tcp: lookup db on 127.0.0.11:53: no such host",
        'psycopg2.OperationalError: could not translate host name "db" to address',
        "java.net.UnknownHostException: db",
        "SQLSTATE[HY000] [2002] php_network_getaddresses: getaddrinfo for db failed",
        "Can't connect to MySQL server on 'db' (115)",
        "HTTPConnectionPool(host='db', port=80): Max retries exceeded (Failed to establish a new connection)",
        "nc: bad address 'db'",
        "curl: (6) Could not resolve host: db",
        'nginx: [emerg] host not found in upstream "db" in /etc/nginx/nginx.conf:9',
        "gave up waiting for db",
    ],
)
def test_a_host_in_an_error_leads_to_its_container(error):
    diagnosis = diagnose(
        exited("app", error, **service("app")), exited("shop-db-1", DISK_FULL, **service("db"))
    )
    assert (diagnosis.chain, diagnosis.kind) == (["app", "shop-db-1"], "disk_full")
    assert error in card(diagnosis)


def test_an_error_that_names_no_host_is_traced_through_the_settings():
    app = exited("app", "socket.gaierror: Temporary failure in name resolution", env={"CACHE_HOST": "cache"})
    diagnosis = diagnose(app, stopped("cache"))
    assert (diagnosis.culprit, diagnosis.next_step.command) == ("cache", "docker start cache")


def test_a_stack_with_many_casualties_has_one_cause():
    report = survey(
        running("web", depends_on=["api"], **service("web")),
        exited("api", "connect to db:5432: connection refused", **service("api")),
        running("worker", env={"DB_URL": "postgres://u:[redacted]@db/shop"}, **service("worker")),
        exited("db", DISK_FULL, **service("db")),
        running("bystander"),
    )
    (diagnosis,) = report.diagnoses
    assert (diagnosis.container, diagnosis.casualties) == ("db", ["api", "web", "worker"])


@pytest.mark.parametrize(
    ("db", "kind"),
    [
        (stopped("db", **service("db")), "stopped"),
        (running("db", state="paused", **service("db")), "paused"),
        (unhealthy("db", output="no response", **service("db")), "unhealthy"),
        (unhealthy("db", output="sh: curl: not found", code=127, **service("db")), "none"),
        (exited("db", code=0, **service("db")), "none"),
    ],
)
def test_a_quiet_app_feels_only_a_dependency_that_is_really_out(db, kind):
    assert diagnose(running("app", depends_on=["db"], **service("app")), db).kind == kind


def test_a_stopped_container_is_a_problem_only_if_it_is_missed():
    report = survey(running("app", env={"DB_HOST": "db"}), stopped("db"), stopped("retired"))
    assert [(each.container, each.verdict) for each in report.diagnoses] == [("db", "down")]
    assert report.stopped == ["retired"]


def test_its_own_error_outranks_a_stopped_dependency():
    app = exited("app", "FATAL theme midnight is unknown", depends_on=["db"], **service("app"))
    diagnosis = diagnose(app, stopped("db", **service("db")))
    assert diagnosis.culprit == "app"
    assert "app depends on db. db was stopped" in diagnosis.cause


def test_failed_calls_lead_from_hop_to_hop():
    front = running("front", repeat(4, "ERROR call to api failed"))
    api = running("api", repeat(4, "ERROR store returned 503"))
    assert diagnose(front, api, exited("store", DISK_FULL)).chain == ["front", "api", "store"]


def test_any_error_that_names_a_stopped_dependency_is_about_it():
    app = exited("app", "FATAL cache handshake went wrong", env={"STORE_HOST": "cache"})
    assert diagnose(app, stopped("cache")).culprit == "cache"


def test_an_error_relayed_from_the_database_is_the_databases():
    error = repeat(3, 'ERROR could not extend file "base/5/#N": No space left on device')
    assert diagnose(running("app", error, env={"DB_HOST": "db"}), running("db", error)).culprit == "db"


def test_another_projects_service_of_the_same_name_is_not_blamed():
    app = running("app", env={"DB_HOST": "db"}, **service("app"))
    other = stopped("blog-db-1", project="blog", service="db", on={"blog": ""})
    assert diagnose(app, other).verdict == "healthy"
    assert diagnose(app, other, running("shop-db-1", **service("db"))).verdict == "healthy"


def test_a_removed_dependency_is_named():
    app = exited("app", "getaddrinfo EAI_AGAIN db", **service("app"))
    diagnosis = diagnose(app, events=[Event(time=ago(60), name="shop-db-1", action="destroy")])
    assert (diagnosis.culprit, diagnosis.kind) == ("shop-db-1", "dependency_missing")


@pytest.mark.parametrize(("needed", "verdict"), [("db", "degraded"), ("migrate", "healthy")])
def test_a_declared_dependency_that_is_gone_is_missed_unless_it_was_a_job(needed, verdict):
    assert diagnose(running("app", depends_on=[needed], **service("app"))).verdict == verdict


def test_the_card_tells_the_culprits_state_and_what_to_do_for_the_casualty():
    diagnosis = diagnose(exited("app", "getaddrinfo ENOTFOUND db"), exited("db", DISK_FULL))
    assert diagnosis.cause.startswith("app depends on db (exited with code 1, 9 s ago). db cannot write")
    assert diagnosis.next_step.text.endswith("restart app.")


def test_a_misspelt_host_is_set_beside_the_real_one():
    app = exited("app", "getaddrinfo ENOTFOUND reddis", env={"REDIS_HOST": "reddis"})
    cause = diagnose(app, running("redis"), running("mail")).cause
    assert "reddis (set in REDIS_HOST)" in cause
    assert cause.endswith(": redis.")


def test_containers_on_different_networks():
    diagnosis = diagnose(exited("app", "getaddrinfo ENOTFOUND db"), running("db", on={"back": ""}))
    assert diagnosis.next_step.command == "docker network connect back app"


def test_a_dependency_that_came_up_too_late():
    app = exited("app", "connect to db:5432: connection refused")
    diagnosis = diagnose(app, running("db", started_at=ago(5)))
    assert (diagnosis.kind, diagnosis.restart_helps) == ("dependency_was_down", True)


def test_errors_from_before_a_dependency_came_back_are_over():
    app = running("app", lines=log_lines(repeat(9, "ERROR cannot connect to db:5432: refused"), end=100))
    assert diagnose(app, running("db", started_at=ago(95))).verdict == "healthy"


@pytest.mark.parametrize(("neighbour", "culprit"), [("store", "store"), ("migrate", "app")])
def test_an_error_that_names_nothing_is_laid_on_a_neighbour_that_is_out(neighbour, culprit):
    diagnosis = diagnose(exited("app", "Error: connect ETIMEDOUT"), stopped(neighbour))
    assert (diagnosis.culprit, diagnosis.confidence) == (culprit, "medium")


@pytest.mark.parametrize(
    ("store", "kind"), [(exited("store", DISK_FULL), "disk_full"), (stopped("store"), "none")]
)
def test_a_standing_warning_that_names_a_crashed_neighbour_is_about_it(store, kind):
    assert (
        diagnose(running("app", repeat(9, "WARN store gave nothing, panels are stale")), store).kind == kind
    )


def test_the_server_tells_why_it_turned_the_client_away():
    db = running("db", 'ready\nFATAL:  no pg_hba.conf entry for host "172.18.0.3"')
    diagnosis = diagnose(exited("app", "Database Connection Error: 28000 db:5432"), db)
    assert diagnosis.culprit == "app"
    assert "pg_hba.conf" in card(diagnosis)


def test_a_circle_of_dependencies_ends():
    one, two = (exited(a, f"connect to {b}:80: connection refused") for a, b in ("ab", "ba"))
    assert diagnose(one, two).verdict == "down"


@pytest.mark.parametrize("asked", [0, 1])
@pytest.mark.parametrize(
    ("listens", "kind", "culprit"),
    [("0.0.0.0:3000", "wrong_port", "front"), ("127.0.0.1:8080", "listens_on_loopback", "app")],
)
def test_a_proxy_and_its_app_tell_the_same_story(asked, listens, kind, culprit):
    pair = [running("front", REFUSED), running("app", f"Listening on {listens}", on={"net": "172.18.0.3"})]
    diagnosis = diagnose(pair[asked], pair[1 - asked])
    assert (diagnosis.verdict, diagnosis.kind, diagnosis.culprit) == ("degraded", kind, culprit)


def test_an_address_that_nobody_holds_leads_to_the_stopped_neighbour():
    assert diagnose(running("nginx", REFUSED, on={"net": "172.18.0.2"}), stopped("app")).culprit == "app"


def test_a_proxy_that_remembers_the_apps_old_address_needs_a_restart():
    app = running("app", on={"net": "172.18.0.9"}, started_at=ago(100))
    diagnosis = diagnose(app, running("nginx", REFUSED, on={"net": "172.18.0.2"}))
    assert (diagnosis.next_step.command, diagnosis.restart_helps) == ("docker restart nginx", True)


def test_a_wrong_port_is_over_once_the_proxy_has_been_reconfigured():
    nginx = running("nginx", f"{REFUSED}\n[notice] 1#1: reconfiguring")
    assert (
        diagnose(nginx, running("app", "Listening on :3000", on={"net": "172.18.0.3"})).verdict == "healthy"
    )


def test_traefik_on_the_wrong_one_of_two_networks():
    error = 'DBG 504 Gateway Timeout error="dial tcp 172.23.0.3:80: i/o timeout"'
    app = running("app", on={"net": "172.18.0.3", "back": "172.23.0.3"}, **TRAEFIK_LABELS)
    assert "traefik.docker.network=net" in diagnose(app, running("traefik", error)).next_step.text


def test_an_app_behind_a_stopped_traefik():
    app = running("app", **TRAEFIK_LABELS)
    assert diagnose(app, stopped("traefik")).culprit == "traefik"
    assert diagnose(app, stopped("traefik-old"), running("traefik")).verdict == "healthy"


def test_localhost_is_not_the_neighbour():
    app = exited("app", "Error: connect ECONNREFUSED 127.0.0.1:5432")
    assert "served by db" in diagnose(app, running("db", exposed_ports=[Port(container_port=5432)])).cause


@pytest.mark.parametrize(
    ("vpn", "culprit", "command"),
    [
        (stopped("vpn"), "vpn", "docker start vpn"),
        (running("vpn", started_at=ago(5)), "torrent", "docker restart torrent"),
    ],
)
def test_a_shared_network_is_lost_with_its_owner(vpn, culprit, command):
    diagnosis = diagnose(running("torrent", network_mode="container:id-vpn", on={}), vpn)
    assert (diagnosis.culprit, diagnosis.next_step.command) == (culprit, command)


@pytest.mark.parametrize(("caller", "kind"), [("172.18.0.3", "none"), ("172.18.0.9", "connection_refused")])
def test_a_failed_call_is_over_once_the_server_has_served_that_caller(caller, kind):
    error = 'WARN Post "http://db:8086/write": dial tcp db:8086: connection refused, retrying'
    app = running("app", lines=log_lines(repeat(3, error), 40, 20), on={"net": "172.18.0.3"})
    served = log_lines(f'{caller} - - "POST /write HTTP/1.1" 204 0', 10, 5)
    assert diagnose(app, running("db", lines=served, started_at=ago(9000))).kind == kind


def test_the_name_server_in_a_failed_look_up_is_not_what_was_called():
    error = "ERROR dial tcp: lookup db on 127.0.0.11:53: read udp 127.0.0.1:40001->127.0.0.11:53: i/o timeout"
    assert diagnose(exited("app", error)).kind == "unknown_host"


def test_a_proxy_lacks_the_name_that_it_looked_up_and_not_the_one_that_it_was_asked_for():
    error = 'ERR error="dial tcp: lookup wiki on 127.0.0.11:53: no such host" dest=https://docs.home.lan/'
    assert "host name wiki" in diagnose(running("tunnel", repeat(3, error))).cause
