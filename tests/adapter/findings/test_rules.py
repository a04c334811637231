"""Each known error, as its program prints it, is put into the right words."""

from dataclasses import replace

import pytest

from tests.adapter.findings.staging import ago, diagnose, exited, repeat, running
from tonttu_adapter.schema import Mount

LOGGED = [
    ("windows_line_ends", r"/usr/bin/env: 'bash\r': No such file or directory", "CRLF"),
    ("windows_line_ends", r"/run.sh: line 2: $'\r': command not found", "CRLF"),
    ("windows_line_ends", "bash: /run.sh: /bin/sh^M: bad interpreter: No such file or directory", "CRLF"),
    ("missing_program", "/usr/bin/env: 'node': No such file or directory", "run node"),
    ("missing_file", "/usr/bin/tar: photos: Cannot stat: No such file or directory", "photos: Cannot stat"),
    ("crashed", "FATAL loading /config/app.yml: the profile night does not exist", "profile night"),
    ("access_denied", 'connection to server failed: FATAL:  no pg_hba.conf entry for host "a"', "pg_hba"),
    ("database_read_only", "READONLY You can't write against a read only replica.", "replica"),
    (
        "shared_memory_full",
        'ERROR:  could not resize shared memory segment "/PostgreSQL.9" to 8388608 bytes: No space left on device',
        "/dev/shm",
    ),
    (
        "across_mounts",
        "Error: EXDEV: cross-device link not permitted, rename '/tmp/a' -> '/data/a'",
        "one mount to another",
    ),
    ("access_denied", "DENIED Redis is running in protected mode because no password is set", "protected"),
    ("address_not_local", "listen tcp 192.168.1.9:80: bind: cannot assign requested address", "not its own"),
    ("privileged_port", "listen tcp :80: bind: permission denied", "below 1024"),
    ("permission_denied", "bind() to unix:/run/app.sock failed (13: Permission denied)", "/run/app.sock"),
    ("certificate", "x509: certificate is valid for a.lan, not b.lan", "not in its TLS certificate"),
    ("certificate", "tls: private key does not match public key", "do not belong together"),
    ("clock", "failed to verify id_token: token used before issued", "clock"),
    ("docker_socket", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock", "Docker socket"),
    ("extension_missing", 'ERROR:  extension "postgis" is not available', "postgis"),
    ("header_limit", "[error] upstream sent too big header while reading", "too big"),
    ("html_for_json", "error: invalid character '<' looking for beginning of value", "HTML"),
    ("login_settings", "error: redirect_uri does not match the registered one", "OAuth"),
    ("missing_device", "No VA display found for device /dev/dri/renderD128.", "graphics device"),
    ("crashed", "You need to agree to the EULA in order to run the server.", "EULA"),
    ("permission_denied", "cannot open /srv/a.js in /opt/node/bin/node: EACCES", "/srv/a.js"),
    ("lock_held", "IO error: lock /data/db/LOCK: Resource temporarily unavailable", "stale"),
    ("migration_failed", "error: Dirty database version 7. Fix and force version.", "version 7"),
    ("needs_terminal", "Error: the input device is not a TTY", "no terminal"),
    ("not_executable", "OSError: /tmp/x.so: failed to map segment from shared object", "noexec"),
    ("password_in_address", "Error: getaddrinfo ENOTFOUND [redacted]@db", "An @ in the password"),
    ("proxy_protocol", '[error] broken header: "GET /" while reading PROXY protocol', "PROXY protocol"),
    ("rate_limited", "HTTPError: 429 Client Error: Too Many Requests for url", "limiting its rate"),
    ("runtime_version", "app: libc.so.6: version `GLIBC_2.38' not found (required by app)", "GLIBC_2.38"),
    ("time_zone", "panic: unknown time zone Europe/Lisboa", "Europe/Lisboa"),
    ("tls_mismatch", "error: http: server gave HTTP response to HTTPS client", "plain text"),
    ("tls_mismatch", "ERROR 530 5.7.0 Must issue a STARTTLS command first", "requires TLS"),
    ("unknown_option", "Error: unknown flag: --keep", "--keep"),
    ("untrusted_origin", "ERROR Invalid HTTP_HOST header: 'wiki.lan'", "wiki.lan"),
    ("websocket", "error: websocket: the client is not using the websocket protocol", "Upgrade header"),
    ("wrong_key", "Error: Mismatching encryption keys.", "encryption key"),
    ("cache_full", "OOM command not allowed when used memory > 'maxmemory'.", "maxmemory"),
    ("certificate", "x509: certificate has expired or is not yet valid", "expired"),
    ("certificate", "x509: certificate signed by unknown authority", "does not trust"),
    ("connections_exhausted", "FATAL:  sorry, too many clients already", "no free connections"),
    ("cpu_unsupported", "WARNING: MongoDB 5.0+ requires a CPU with AVX support", "AVX"),
    ("database_missing", 'error: database "wiki" does not exist', 'database "wiki"'),
    ("dns_failure", "getaddrinfo ENOTFOUND api.example.com", "api.example.com"),
    ("docker_api_version", "Error response from daemon: client version 1.25 is too old.", "1.25"),
    ("file_limit", "accept4() failed (24: Too many open files)", "nofile"),
    ("heap_exhausted", "java.lang.OutOfMemoryError: Java heap space", "out of memory"),
    ("missing_capability", "RTNETLINK answers: Operation not permitted", "capability"),
    ("missing_program", "/start.sh: line 3: ffmpeg: command not found", "ffmpeg"),
    ("missing_program", "exec /start.sh: no such file or directory", "CRLF"),
    ("mount_mismatch", "read /etc/app.yml: is a directory", "/etc/app.yml"),
    ("process_killed", "[ERROR] Worker (pid:9) was sent SIGKILL! Perhaps out of memory?", "memory"),
    ("process_limit", "RuntimeError: can't start new thread", "threads"),
    ("read_only", "mkdir /data/x: read-only file system", "/data/x"),
    ("schema_mismatch", "sqlite3.OperationalError: no such table: users", "users"),
    ("storage_failing", "ls: cannot access '/media': Stale file handle", "network share"),
    ("unknown_host", "getaddrinfo ENOTFOUND reddis", "reddis"),
    ("untrusted_proxy", "ERROR Received X-Forwarded-For header from an untrusted proxy", "reverse proxy"),
    ("watch_limit", "Error: ENOSPC: System limit for number of file watchers reached", "inotify"),
]

FROM_DOCKER = [
    ("lxc_apparmor", "open sysctl net.ipv4.ip_forward file: reopen fd 8: permission denied", "AppArmor"),
    ("missing_device", 'error while adding custom device "/dev/ttyUSB0": no such file', "/dev/ttyUSB0"),
    ("missing_device", 'could not select device driver "nvidia" with capabilities: [[gpu]]', "GPU"),
    ("missing_network", "network 4f2a not found", "4f2a"),
    ("missing_user", "unable to find user media: no matching entries in passwd file", "user media"),
    ("mount_failed", "failed to mount local volume: mount :/tank:/v, flags: 0x1: timed out", ":/tank"),
    ("not_executable", 'exec: "/start.sh": permission denied', "/start.sh"),
    ("start_failed", "cgroup mountpoint is absent", "cgroup mountpoint"),
]


@pytest.mark.parametrize(("kind", "line", "fact"), LOGGED)
def test_a_logged_error(kind, line, fact):
    diagnosis = diagnose(exited("app", line))
    assert diagnosis.kind == kind
    assert fact in diagnosis.cause


@pytest.mark.parametrize(("kind", "error", "fact"), FROM_DOCKER)
def test_an_error_of_dockers(kind, error, fact):
    diagnosis = diagnose(exited("app", code=128, error=error))
    assert diagnosis.kind == kind
    assert fact in diagnosis.cause


@pytest.mark.parametrize(
    ("details", "fact"),
    [
        ({"mounts": [Mount(type="bind", source="/srv/a", destination="/data", read_only=True)]}, "(:ro)"),
        ({"read_only": True}, "read_only: true"),
    ],
)
def test_what_made_the_storage_read_only(details, fact):
    assert fact in diagnose(exited("app", "mkdir /data/x: read-only file system", **details)).cause


def test_a_path_on_no_mount_is_told_beside_the_mounts_that_there_are():
    films = Mount(type="bind", source="/srv/films", destination="/library")
    diagnosis = diagnose(exited("app", "open /media/films: no such file or directory", mounts=[films]))
    assert "None of its mounts (/library)" in diagnosis.cause


def test_a_refusal_by_a_running_neighbour_admits_what_cannot_be_seen():
    app = running("app", repeat(3, "ERROR connect to db:5433: connection refused"))
    diagnosis = diagnose(app, running("db", started_at=ago(9000)))
    assert diagnosis.kind == "connection_refused"
    assert diagnosis.blind_spots == ["Tonttu cannot see which ports are open inside db."]


def test_a_shared_network_whose_owner_is_gone():
    assert diagnose(running("torrent", network_mode="container:gone", on={})).kind == "network_lost"


def test_a_namesake_removed_long_before_was_not_replaced():
    app = exited("app", "FATAL no", created_at=ago(100), events=[(9000, "destroy", {})])
    assert diagnose(replace(app, image_arrived=ago(120))).changes == ["app was created 100 s ago."]


def test_a_new_image_is_noted():
    app = exited("app", "FATAL no", created_at=ago(100), events=[(99, "destroy", {})])
    diagnosis = diagnose(replace(app, image_arrived=ago(120)))
    assert diagnosis.changes[0].startswith("Its image example/image:1 was pulled or built")
