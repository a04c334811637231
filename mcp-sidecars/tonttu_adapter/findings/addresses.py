"""Find network addresses in settings and log lines: whom a program calls, and where it listens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tonttu_adapter.findings.evidence import Evidence

_HOST = r"(?P<host>[A-Za-z][\w-]*(?:\.[\w-]+)*|\d+\.\d+\.\d+\.\d+|\[?::1\]?)"
_PORT = r"(?P<port>\d{2,5})\b"
_URL = re.compile(rf"://(?:[^/\s]*@)?{_HOST}(?::{_PORT})?")
_HOST_AND_PORT = re.compile(rf"(?<![\w./:-]){_HOST}(?:/[\d.]+)?:{_PORT}(?![:.]\d)")
_IN_ERRORS = (
    re.compile(rf"""(?:at|to|host=|on) ?["']?{_HOST}["']?(?: \([^)]*\))?,? port[ =]{_PORT}"""),
    _URL,
    _HOST_AND_PORT,
    re.compile(
        r"(?:lookup|ENOTFOUND|EAI_AGAIN|getaddrinfo for|UnknownHostException:"
        r"|resolve(?! \w+ server)(?: host(?:name)?:?)?"
        r"""|(?:host(?: ?name)?|upstream|address|server on|server at)(?= ["'])|remote host(?= \())"""
        rf""" ["'(]?{_HOST}"""
    ),
)
# Whoever made the request, and the resolver, are not what could not be reached.
_BYSTANDERS = re.compile(
    r'\b(?:client|server|host|referrer|request): (?:"[^"]*"|\S+(?=,))|\b(?:remote|client)_?\w+=\S+'
    r"| on \S+:53\b|\S+\.(?:py|js|go|rb|rs|php|java|cs|ts|c|conf|ya?ml):\d+|[\d.]+:\d+->(?:[\d.]+:53\b)?"
)
_NAMES_A_HOST = re.compile(r"(?i)(?:host(?:name)?s?|server|addr(?:ess)?|upstream|backend|endpoint|broker)$")
_NAMES_ITSELF = re.compile(
    r"(?i)^HOSTNAME$|public|external|allowed|trusted|origin|virtual|no_proxy|cors|bind|listen"
)
_KEYWORD_HOST = re.compile(rf"(?i)(?:\b(?:host|server)=|--host[ =]| -h ){_HOST}")

_LISTENING = re.compile(
    r"(?i)(?:listen\w*|serving|running|started|bound|available|ready)\b.{0,40}?"
    r"(?:(?P<host>\d+\.\d+\.\d+\.\d+|localhost|\[::1?\])\"?(?::|,? (?:on )?port )|\bport[ =:]+|[ =]\*?:)"
    + _PORT
)
_BIND_OPTION = re.compile(
    r"(?i)(?:--(?:bind|host|listen)[\w-]*|-b|\b(?:BIND|LISTEN)\w*|^HOST)[ =]"
    rf"(?P<host>127\.0\.0\.1|localhost)\b(?::{_PORT})?(?! \d+\.)"
)
_PORT_OPTION = re.compile(rf"(?:--port[ =]|^PORT=|http\.server |httpd .*-p ){_PORT}")
_MOST_PATTERNS = 200
_SIDE_DOOR = re.compile(r"(?i)metric|debug|pprof|admin|inspector|health|upstream|connect(?:ed|ing) to")


@dataclass(frozen=True)
class Address:
    host: str
    port: int | None = None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def is_loopback(self) -> bool:
        return self.host.strip("[]") in ("localhost", "::1") or self.host.startswith("127.")

    @property
    def is_numeric(self) -> bool:
        return self.host[:1].isdigit()


def in_error(text: str) -> list[Address]:
    text = _BYSTANDERS.sub(" ", text)
    found: dict[str, Address] = {}
    for address in (_address(match) for wording in _IN_ERRORS for match in wording.finditer(text)):
        found.setdefault(address.host, address)
    # A proxy names both the address that it was asked for and the one that it could not look up.
    return sorted(found.values(), key=lambda each: f"lookup {each.host}" not in text)


def in_settings(evidence: Evidence) -> Iterator[tuple[str, Address]]:
    """Each address that the container is told to call, with the name of the setting."""
    env = evidence.container.env
    for name, value in [*env.items(), ("its command", evidence.container.command)]:
        if _NAMES_ITSELF.search(name):
            continue
        matches = [m for wording in (_URL, _HOST_AND_PORT, _KEYWORD_HOST) for m in wording.finditer(value)]
        yield from ((name, _address(match)) for match in matches)
        if not matches and _NAMES_A_HOST.search(name) and re.fullmatch(_HOST, value):
            port = env.get(_NAMES_A_HOST.sub("PORT", name), "")
            yield name, Address(value.lower(), int(port) if port.isdecimal() else None)


def listening(evidence: Evidence) -> dict[Address, str]:
    """Where it says that it listens, with the words that say so. An empty host is any address."""
    said = {
        _address(match): pattern.text
        for pattern in evidence.log.patterns[:_MOST_PATTERNS]
        if not pattern.http_status and (match := _LISTENING.search(pattern.text[:300]))
        if not pattern.is_failure and not pattern.says(_SIDE_DOOR)
    }
    # Mosquitto's words for its default of listening on the loopback address alone.
    local = next(
        (p.text for p in evidence.log.patterns[:_MOST_PATTERNS] if "local only mode" in p.text), None
    )
    if local:
        return {Address("127.0.0.1", address.port): local for address in said}
    container = evidence.container
    settings = [container.command, *(f"{name}={value}" for name, value in container.env.items())]
    port = next(filter(None, map(_PORT_OPTION.search, settings)), None)
    bind = next(filter(None, map(_BIND_OPTION.search, settings)), None)
    if bind:
        bound = _address(bind)
        ports = [bound.port] if bound.port else [int(port["port"])] if port else [a.port for a in said]
        explicit = {address: text for address, text in said.items() if address.host}
        return explicit or {Address(bound.host, each): bind[0] for each in ports or [None]}
    return said or ({_address(port): port[0]} if port else {})


def _address(match: re.Match[str]) -> Address:
    groups = match.groupdict()
    return Address((groups.get("host") or "").lower(), int(groups["port"]) if groups.get("port") else None)
