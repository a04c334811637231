"""Works out which host and which container an alert is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from tonttu.core.place import unqualified
from tonttu.core.tool import LOCAL_HOST
from tonttu.features.diagnosis.attaching import container_at
from tonttu.features.homelab.locating import host_of
from tonttu.features.webhooks.alert import Alert
from tonttu.tools.hosts import Hosts
from tonttu_adapter.schema import ContainerSummary


@dataclass(frozen=True)
class Place:
    host: str
    container: str
    """Its full name. Empty if the alert is about the whole host."""


def place_of(alert: Alert, hosts: Hosts, containers: Sequence[ContainerSummary]) -> Place:
    host = _host_named(alert, hosts)
    # Of namesakes, the alert is about the one on its own host, or else about the one that is down.
    likeliest = sorted(containers, key=lambda each: (host_of(each) != host, each.state == "running"))
    there = [each for each in likeliest if host in (None, host_of(each))]
    names = (name.lstrip("/") for name in alert.names)
    by_name = (container_at(hosts, name, 0, there) for name in names if name)
    # A prober on one host may well watch an address on another.
    places = map(_host_and_port, alert.addresses)
    by_address = (container_at(hosts, name, port, likeliest) for name, port in places if name)
    found = next(filter(None, by_name), "") or next(filter(None, by_address), "")
    return Place(unqualified(found)[1] if found else host or LOCAL_HOST, found)


def _host_named(alert: Alert, hosts: Hosts) -> str | None:
    names = (_host_and_port(text)[0] for text in (*alert.machines, *alert.addresses))
    return next(filter(None, (hosts.at(name) or hosts.at(name.partition(".")[0]) for name in names)), None)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        return parts.hostname or "", parts.port or 0
    except ValueError:
        return "", 0
