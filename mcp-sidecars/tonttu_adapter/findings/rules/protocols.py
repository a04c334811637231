"""Both sides are up and reach each other, but do not agree on how to talk."""

from tonttu_adapter.findings.rules.text_rule import rule

# One source among many may be over its quota, so this explains a failure but does not prove one.
rate_limited = rule(
    "rate_limited",
    r"\b429\W+(?:client error\W+)?too many requests | toomanyrequests | acme:error:rateLimited",
    cause="A service that {name} calls is limiting its rate: {line}",
    step="Make it ask less often, and wait for the limit to pass: a restart only asks again.",
)

RULES = (
    rule(
        "tls_mismatch",
        r"""
        wrong.version.number | does not look like a TLS handshake | gave HTTP response to HTTPS client
        server does not support SSL | SSL is not enabled on the server | packet length too long
        """,
        cause="{name} speaks TLS to a port that answers in plain text: {line}",
        step="Use the plain scheme for that port (http://, sslmode=disable), or the server's TLS port.",
    ),
    rule(
        "tls_mismatch",
        r"""
        must issue a STARTTLS | (?:TLS|SSL|encryption)(?: connection)? (?:is )?required
        (?:plain )?HTTP request (?:was sent )?to (?:an )?HTTPS | insecure transport are prohibited
        """,
        cause="A connection of {name} is in plain text where the other side requires TLS: {line}",
        step="Switch TLS or STARTTLS on in the client's settings, and use the port that goes with it.",
    ),
    rule(
        "certificate",
        r"""
        hostname mismatch | ALTNAME_INVALID | certificate is (?:not )?valid for | any IP SANs
        no alternative certificate subject | upstream SSL certificate does not match
        """,
        cause="{name} calls a server by a name that is not in its TLS certificate: {line}",
        step="Call it by a name that the certificate has, or issue the certificate for this name too.",
    ),
    rule(
        "clock",
        r"""
        certificate is not yet valid | CERT_NOT_YET_VALID | used before issued | TimeTooSkewed | clock skew
        token is not (?:yet valid|valid yet)
        """,
        cause="The clock of {name} and that of the other side disagree: {line}",
        step="Check the time and its synchronisation on both machines.",
    ),
    rule(
        "certificate",
        r"certificate (?:has |is )?expired|CERT_HAS_EXPIRED",
        cause="{name} fails on a TLS certificate that has expired.",
        step="Renew that certificate, and check the host's clock.",
    ),
    rule(
        "certificate",
        r"""
        certificate verify failed | signed by unknown authority | self[- ]signed certificate | PKIX path
        unable to (?:get local issuer|verify the first) certificate
        """,
        cause="{name} does not trust the TLS certificate of a server that it calls: {line}",
        step="Give the container that server's CA certificate, or put a valid certificate on the server.",
    ),
    rule(
        "certificate",
        r"key values mismatch | private key does not match",
        cause="The TLS certificate and the private key of {name} do not belong together: {line}",
        step="Install the certificate and the key from the same issue, then restart it.",
    ),
    rule(
        "proxy_protocol",
        r"""
        while reading PROXY protocol | broken header: " | like a PROXY protocol header
        proxy protocol signature
        """,
        cause="{name} expects the PROXY protocol, but what calls it does not send that header.",
        step="Switch the PROXY protocol on at both ends (send-proxy, proxy_protocol), or off at both.",
    ),
    rule(
        "websocket",
        r"""
        not using the websocket protocol | (?:missing|no|invalid) \W?(?:websocket )?upgrade\W? header
        'upgrade' token not found
        """,
        cause="WebSocket requests reach {name} with no Upgrade header, as when a proxy drops it: {line}",
        step="Switch WebSocket support on in the proxy, so that it passes Upgrade and Connection on.",
    ),
    rule(
        "html_for_json",
        r"(?:unexpected|invalid) (?:token|character)\W{1,3}<(?!<) | \W<\W is an invalid start",
        cause="{name} expects JSON and gets an HTML page, such as a login or error page: {line}",
        step="Check the address that it calls, and let that call past any login in front of it.",
    ),
    rule(
        "header_limit",
        r"upstream sent too big header",
        cause="{name} gives up on replies whose headers are too big for its buffer: {line}",
        step="Raise proxy_buffer_size and proxy_buffers, then reload it.",
    ),
    rule(
        "certificate",
        r"(?:unable|failed) to (?:obtain ACME|renew) certificate | could not get certificate from issuer",
        cause="{name} cannot get a TLS certificate: {line}",
        step="Check the domain's DNS record, and the DNS token or open port that the challenge needs.",
    ),
)
