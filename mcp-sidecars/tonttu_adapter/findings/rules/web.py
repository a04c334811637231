"""Ports, certificates, public addresses, and requests that are turned down."""

from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.rules.start import port_taken_by
from tonttu_adapter.findings.rules.text_rule import Clue, on, rule
from tonttu_adapter.findings.schema import NextStep


@on(r"^(?:(?=.*?(?:[\d\]: ]:|port )(\d{2,5})\b(?![:.]\d)))?.*?(?:address (?:already )?in use|EADDRINUSE)")
def address_in_use(clue: Clue) -> Finding:
    port = f"port {clue.detail}" if clue.detail else "its port"
    container = clue.case.container
    owner = clue.case.directory.network_owner(container)
    if container.network_mode == "host" and clue.detail:
        return port_taken_by(clue.case, int(clue.detail))
    place = f"in the network that it shares with {owner.name}" if owner else "by another process beside it"
    step = NextStep(text="Give one of the two programs another port.")
    return Finding("port_in_use", f"{clue.name} cannot listen on {port}: it is already in use {place}.", step)


UPLOAD_LIMIT = "upload_limit"

RULES = (
    address_in_use,
    rule(
        UPLOAD_LIMIT,
        r"intended to send too large",
        cause="{name} rejects uploads that are too large for its limit on a request's body.",
        step="If the uploads are yours, raise client_max_body_size, then reload it.",
    ),
    rule(
        "no_front_page",
        vocabulary.NO_FRONT_PAGE.pattern,
        cause="{name} has no index page to serve: {line}",
        step="Check that the site's files are in the folder that is mounted as its web root.",
    ),
    rule(
        "login_refused",
        vocabulary.CALL_REFUSED,
        cause="A service that {name} calls turns it away: {line}",
        step="Check the key or token in its settings, and what that key is allowed to do.",
    ),
    rule(
        "shared_client_id",
        r"client (\S+) already connected, closing | client (\S+) .{0,40}session taken over",
        cause="{name} keeps dropping the client {detail} as already connected: most likely two clients"
        " use the same client id.",
        step="Give each client an id of its own.",
    ),
    rule(
        "certificate",
        r"certificate (?:has |is )?expired|CERT_HAS_EXPIRED",
        cause="{name} fails on a TLS certificate that has expired.",
        step="Renew that certificate, and check the host's clock.",
    ),
    rule(
        "certificate",
        r"certificate verify failed|signed by unknown authority|self[- ]signed certificate|PKIX path",
        cause="{name} does not trust the TLS certificate of a server that it calls: {line}",
        step="Give the container that server's CA certificate, or put a valid certificate on the server.",
    ),
    rule(
        "untrusted_origin",
        r"origin checking failed - (https?://\S+) | untrusted domain\W+([a-z][\w.-]+)",
        cause="{name} rejects requests for {detail}: that address is not among its trusted origins.",
        step="If the address is yours, add it to the app's public URL or trusted origins setting.",
        lasting=True,
    ),
    rule(
        "untrusted_proxy",
        r"not set-?up for reverse proxies|from an untrusted proxy",
        cause="{name} rejects requests that come through the reverse proxy, which it does not trust.",
        step="Add the proxy's address to the app's trusted proxies setting.",
        lasting=True,
    ),
)
