import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonttu_adapter.hygiene.container_setup import Setup
from tonttu_adapter.hygiene.rules import RULES
from tonttu_adapter.schema import Mount, Port

SOCKET = "/var/run/docker.sock"
STRONG = "k3Vq9xLw72hTzR5b"


def risks(image="example/app:1", **settings):
    sound = {"log_driver": "local", "restart_policy": "unless-stopped"}
    setup = Setup("shop-app-1", image, **sound | settings)
    return [risk for rule in RULES for risk in rule(setup)]


def bind(source, read_only=False):
    return {"binds": [Mount(type="bind", source=source, destination="/x", read_only=read_only)]}


def port(number, host_ip=""):
    return {"ports": [Port(container_port=number, host_port=number + 1, host_ip=host_ip)]}


def redis(*arguments):
    return {"image": "redis:7", "command": ["docker-entrypoint.sh", "redis-server", *arguments], **port(6379)}


@pytest.mark.parametrize(
    ("settings", "severity", "words"),
    [
        ({"privileged": True, "capabilities": ["SYS_ADMIN"]}, "critical", "Privileged"),
        ({"capabilities": ["cap_sys_admin", "CHOWN"]}, "high", "capabilities"),
        ({"host_pid": True}, "medium", "processes"),
        ({"host_pid": True, "capabilities": ["SYS_PTRACE"]}, "high", "take over"),
        ({"host_network": True}, "low", "Shares the host's network"),
        ({"host_network": True, "capabilities": ["NET_ADMIN"]}, "medium", "Controls"),
        ({"security_options": ["seccomp:unconfined"]}, "medium", "Confinement"),
        (bind(SOCKET, read_only=True), "high", "Docker socket"),
        (bind("/run/user/1000/docker.sock"), "high", "Docker socket"),
        (bind("/var/run/"), "high", "Docker socket"),
        (bind("/"), "critical", "Can change"),
        (bind("/etc/"), "critical", "Can change"),
        (bind("/", read_only=True), "high", "all of the host"),
        (bind("/home/me/.ssh", read_only=True), "medium", "Can read"),
        ({"image": "docker:dind", **port(2375)}, "critical", "Docker API"),
        ({"image": "postgres:16", "env": {"POSTGRES_PASSWORD": STRONG}, **port(5432)}, "high", "PostgreSQL"),
        (port(3306, "::"), "high", "MySQL"),
        (
            {"image": "postgres", "env": {"POSTGRES_HOST_AUTH_METHOD": "trust"}, **port(5432)},
            "critical",
            "no pass",
        ),
        (
            {"image": "mariadb", "env": {"MARIADB_ALLOW_EMPTY_ROOT_PASSWORD": "1"}, **port(3306)},
            "critical",
            "no p",
        ),
        ({"image": "mongo:7", **port(27017)}, "critical", "no password"),
        (redis(), "critical", "no password"),
        (redis() | {"env": {"REDIS_PASSWORD": STRONG}}, "critical", "no password"),
        (redis("--requirepass", "", "--save", "60"), "critical", "no password"),
        (redis() | {"image": "home/made"}, "critical", "no password"),
        (redis("--requirepass", STRONG), "high", "Redis is published"),
        (redis("/etc/redis.conf"), "high", "Redis is published"),
        ({"env": {"DB_PASSWORD": "changeme"}}, "medium", "guessable"),
        ({"env": {"DB_PASSWORD": "changeme"}, "is_routed": True}, "high", "guessable"),
        ({"command": ["app", "--password", "letmein1"]}, "medium", "guessable"),
        ({"log_driver": "json-file"}, "low", "rotated"),
        ({"restart_policy": "no"}, "low", "restart policy"),
        (
            {"command": ["haproxy", "-f", "/etc/tonttu/socket-proxy.cfg"], **bind(SOCKET)},
            "expected",
            "Tonttu",
        ),
        ({"command": ["/etc/tonttu/socket-proxy.cfg"], **bind(SOCKET), **port(80)}, "high", "Docker socket"),
        (
            {"image": "tecnativa/docker-socket-proxy", "env": {"POST": "0"}, **bind(SOCKET)},
            "expected",
            "proxy",
        ),
        ({"image": "tecnativa/docker-socket-proxy", "env": {"POST": "1"}, **bind(SOCKET)}, "high", "socket"),
        ({"image": "linuxserver/socket-proxy", "env": {"ALLOW_STOP": "1"}, **bind(SOCKET)}, "high", "socket"),
        (
            {"image": "bitnami/postgresql", "env": {"ALLOW_EMPTY_PASSWORD": "no"}, **port(5432)},
            "high",
            "published",
        ),
        (
            {"image": "bitnami/redis", "env": {"ALLOW_EMPTY_PASSWORD": "Yes"}, **port(6379)},
            "critical",
            "no pass",
        ),
        (
            {"image": "mysql", "env": {"MYSQL_ALLOW_EMPTY_PASSWORD": "no"}, **port(3306)},
            "critical",
            "no pass",
        ),
    ],
)
def test_each_risk_is_found_once(settings, severity, words):
    (risk,) = risks(**settings)
    assert risk.severity == severity
    assert words in risk.title
    assert bool(risk.fix) == (severity != "expected")


@pytest.mark.parametrize(
    "settings",
    [
        {"capabilities": ["NET_ADMIN", "NET_RAW"]},
        {"image": "ghcr.io/home-assistant/home-assistant:stable", "host_network": True},
        {"image": "prom/node-exporter", "host_pid": True, "host_network": True},
        bind("/etc/localtime", read_only=True),
        bind("/run/dbus", read_only=True),
        bind("/srv/etc"),
        redis() | port(6379, "127.0.0.1"),
        {"image": "oliver006/redis_exporter", **port(9121)},
        {"image": "portainer/portainer-ce", **port(9000)},
        {"image": "docker:dind", **port(2376)},
        {"log_driver": "json-file", "log_max_size": "10m"},
        {"log_driver": "journald"},
        {"restart_policy": "no", "is_lasting": False},
        {"env": {"SMTP_PASSWORD": "", "DB_PASSWORD_FILE": "/run/secrets/db", "PWD": "/", "OLDPWD": "/a"}},
        {"env": {"ADMIN_PASSWORD": "", "ADMIN_PASSWORD_FILE": "/run/secrets/admin"}},
        {"env": {"PASSWORD_MIN": "12", "PASSWORD_ACCESS": "true", "ALLOW_PASSWORD_RESET": "daily"}},
        {"env": {"DB_PASSWORD": "correct-horse-battery-staple", "URL": f"postgres://a:{STRONG}@db/a"}},
    ],
)
def test_sound_settings_raise_nothing(settings):
    assert risks(**settings) == []


def test_a_database_on_the_hosts_network_is_exposed_unless_it_binds_to_loopback():
    def worst(*arguments):
        return risks(**redis(*arguments) | {"ports": [], "host_network": True})[0].severity

    assert (worst(), worst("--bind", "127.0.0.1")) == ("critical", "low")


def test_the_fix_for_a_port_names_that_port():
    assert '"127.0.0.1:6380:6379"' in risks(**redis())[0].fix


@pytest.mark.parametrize(
    "value",
    ["", "admin", "P@ssw0rd!", "mysecretpassword", "1234567890", "aaaaaaaaaa", "Shop2024", "aino_pass"],
)
def test_all_guessable_passwords_get_the_same_words(value):
    def judged(password):
        return risks(env={"ADMIN_USER": "aino", "ADMIN_PASSWORD": password})

    assert judged(value) == judged("x") != []


def test_a_password_inside_an_address_is_judged():
    (risk,) = risks(env={"DATABASE_URL": "postgres://shop:postgres@db/shop"})
    assert risk.detail == "DATABASE_URL"


@given(st.text(max_size=60))
def test_a_finding_is_the_same_whatever_the_password(value):
    assert risks(env={"ROOT_PASSWORD": value.replace("://", "")}) in ([], risks(env={"ROOT_PASSWORD": "x"}))
