"""The databases that are known by name, and how to tell that one asks for no password."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tonttu_adapter.hygiene.container_setup import Setup
from tonttu_adapter.hygiene.reference import program_of


def _allows_empty(setup: Setup) -> bool:
    """Bitnami's variable must say yes. MySQL's and MariaDB's own count with any value, even "no"."""
    if setup.env.get("ALLOW_EMPTY_PASSWORD", "").lower() in ("yes", "true", "1"):
        return True
    return any("_ALLOW_EMPTY" in name and value for name, value in setup.env.items())


def _postgres_is_open(setup: Setup) -> bool:
    return setup.env.get("POSTGRES_HOST_AUTH_METHOD") == "trust" or _allows_empty(setup)


def _mysql_is_open(setup: Setup) -> bool:
    has_password = any(
        re.fullmatch(r"(?:MYSQL|MARIADB)_(?:RANDOM_)?ROOT_PASSWORD\w*", name) and value
        for name, value in setup.env.items()
    )
    return (_allows_empty(setup) and not has_password) or "--skip-grant-tables" in setup.command


def _redis_is_open(setup: Setup) -> bool:
    """The official image reads no password from its environment. What a file says cannot be seen."""
    if "bitnami" in setup.image:
        return _allows_empty(setup) and not any(
            re.search("_PASSWORD(?:_FILE)?$", name) and "ALLOW" not in name and value
            for name, value in setup.env.items()
        )
    extra = [value for name, value in setup.env.items() if name.endswith(("_ARGS", "_FLAGS"))]
    line = " ".join([*setup.command, *extra])
    # A Compose file may give no command, or only options.
    is_started_plainly = re.search(r"(?:redis|valkey|keydb)-server|(?:docker-entrypoint\.sh |^)--|^$", line)
    return bool(is_started_plainly) and not re.search(
        r"requirepass[ =](?!--)\S|--aclfile|--user |\.conf", line
    )


def _mongo_is_open(setup: Setup) -> bool:
    has_root = any(re.match(r"MONGO\w*_ROOT_", name) and value for name, value in setup.env.items())
    return not has_root and not re.search(r"--auth|--keyFile|--config| -f ", " ".join(setup.command))


def _memcached_is_open(setup: Setup) -> bool:
    has_login = re.search(r" -[SY]\b|--enable-sasl|--auth-file", " ".join(setup.command))
    return not has_login and not setup.env.get("MEMCACHED_PASSWORD")


def _search_is_open(setup: Setup) -> bool:
    switches = {"xpack.security.enabled": "false", "DISABLE_SECURITY_PLUGIN": "true"}
    return any(setup.env.get(name, "").lower() == value for name, value in switches.items())


@dataclass(frozen=True)
class Database:
    name: str
    programs: str
    """A pattern for the names of its images and of its server."""
    ports: Sequence[int]
    is_open: Callable[[Setup], bool] = lambda _: False
    """Whether the settings show that it lets anyone in."""
    lock: str = ""
    """How to make it ask for a password."""
    series_length: int = 1
    """How many numbers of a version name the format of its data."""


DATABASES = (
    Database(
        "PostgreSQL",
        r"postgres(?:ql)?|postgis|pgvector|pgvecto-rs|timescaledb(?:-ha)?|vchord-postgres",
        [5432],
        _postgres_is_open,
        "Give each role a password, and replace trust with scram-sha-256 here and in pg_hba.conf.",
    ),
    Database(
        "MySQL or MariaDB",
        r"mysqld?|mysql-server|mariadbd?|percona(?:-server)?",
        [3306],
        _mysql_is_open,
        "Give root a password with ALTER USER, and remove the setting that allows none.",
        series_length=2,
    ),
    Database(
        "Redis",
        r"(?:redis|valkey|keydb)(?:-stack)?(?:-server)?",
        [6379],
        _redis_is_open,
        "Start it with the requirepass option, and give its clients that password.",
    ),
    Database(
        "MongoDB",
        r"mongo(?:d|db)?|mongodb-community-server",
        [27017],
        _mongo_is_open,
        "Create an administrator, and start it with the auth option.",
        series_length=2,
    ),
    Database("Memcached", "memcached", [11211], _memcached_is_open, "Or turn on SASL with -S."),
    Database(
        "Elasticsearch or OpenSearch",
        "elasticsearch|opensearch",
        [9200, 9300],
        _search_is_open,
        "Turn its security back on.",
    ),
    Database("InfluxDB", "influxdb|influxd", [8086]),
    Database("CouchDB", "couchdb", [5984]),
    Database("ClickHouse", "clickhouse(?:-server)?", [8123, 9000]),
    Database("Cassandra", "cassandra", [9042]),
    Database("Neo4j", "neo4j", [7687]),
)


def database_in_image(image: str) -> Database | None:
    return _called(program_of(image))


def database_run_by(setup: Setup) -> Database | None:
    """By its image, or by the server that its command starts, directly or through a start-up script."""
    started = next((word for word in setup.command if not word.endswith(".sh")), "")
    return database_in_image(setup.image) or _called(started.rpartition("/")[2])


def _called(program: str) -> Database | None:
    return next((each for each in DATABASES if re.fullmatch(each.programs, program)), None)
