"""Ports, public addresses, and requests that are turned down."""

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
        UPLOAD_LIMIT,
        r"POST Content-Length of \d+ bytes exceeds",
        cause="PHP drops uploads to {name} that are larger than its post_max_size: {line}",
        step="Raise post_max_size and upload_max_filesize in PHP's settings, then restart it.",
        lasting=True,
    ),
    rule(
        "request_limit",
        r"limiting (?:requests|connections)\b.{0,40} by zone",
        cause="{name} turns requests down by its own rate limit (limit_req or limit_conn): {line}",
        step="If the requests are yours, raise that limit or allow a burst, then reload it.",
    ),
    rule(
        "no_route",
        r"/<NOSRV> \S+ 503\b",
        cause="{name} has no backend for its requests: no rule matches them, or no server is up: {line}",
        step="Compare its rules with the host name that is asked for, and check the backend's servers.",
    ),
    rule(
        "no_front_page",
        r'(?:directory index of \S+ is forbidden|index\.\w+" .*No such file).*request: "GET /[? ]',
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
        "address_not_local",
        r"(?:bind|listen).*(?:cannot assign requested address|EADDRNOTAVAIL)",
        cause="{name} tries to listen on an address that is not its own: {line}",
        step="Let it listen on 0.0.0.0. To publish it on one address of the host, put that in `ports`.",
    ),
    rule(
        "privileged_port",
        r"(?:\bbind\b|listen EACCES)(?![^\n]*(?<![\w/])/\w)[^\n]*permission denied",
        cause="{name} may not listen on a port below 1024, as it does not run as root: {line}",
        step="Let it listen on a higher port, or give it the capability NET_BIND_SERVICE.",
    ),
    rule(
        "untrusted_origin",
        r"invalid HTTP_HOST header | DisallowedHost | host validation failed | invalid host header",
        cause="{name} rejects the host name that it is called by: {line}",
        step="If the name is yours, add it to the app's allowed hosts.",
    ),
    rule(
        "untrusted_origin",
        r"(?:origin|referer) checking failed - (https?://\S+) | untrusted domain\W+([a-z][\w.-]+)",
        cause="{name} rejects requests for {detail}: that address is not among its trusted origins.",
        step="If the address is yours, add it to the app's public URL or trusted origins setting.",
        lasting=True,
    ),
    rule(
        "login_settings",
        r"""
        redirect.ur[il]\b.{0,60}(?:not match|mismatch|not (?:registered|allowed)) | invalid.redirect.ur[il]
        \binvalid_client\b | issuer\b.{0,40}(?:not match|mismatch)
        """,
        cause="{name} reports that an app's login (OAuth) settings differ from what is registered: {line}",
        step="Make the redirect address, client id, secret and issuer the same at the app and the provider.",
    ),
    rule(
        "untrusted_proxy",
        r"not set-?up for reverse proxies|from an untrusted proxy",
        cause="{name} rejects requests that come through the reverse proxy, which it does not trust.",
        step="Add the proxy's address to the app's trusted proxies setting.",
        lasting=True,
    ),
)
