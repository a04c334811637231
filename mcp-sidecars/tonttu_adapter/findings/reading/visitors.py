"""A server quotes its visitors. What they wrote must neither raise a finding nor clear one."""

import re

_QUOTED_VISITOR = re.compile(
    "|".join(
        (
            r'(?:(?:GET|POST|PUT|PATCH|DELETE|HEAD) "?|Not Found: )/\??+([^\s"]+)',
            # An access line's user name, and its referrer and user agent.
            r" - (\S+) \[\d\d/\w{3}/\d{4}",
            r'" \d{3} [\d-]+ "([^"]*(?:" "[^"]*)?)',
            # In nginx's errors: the headers, and the request's path on the disk or at the upstream.
            r', (?:referrer: "|host: "|upstream: "\w+://[^/"]+/)([^"]+)',
            r'open\(\) "/([^"]+)" failed \(2: [^)]+\), client: ',
            r"(?:nvalid user|uthentication request for) (.{1,100}?) (?:from|has|\d+\.)",
        )
    )
)


def own_words(text: str) -> str:
    """With what a visitor chose blanked out, and all else where it was."""
    return _QUOTED_VISITOR.sub(_blanked, text)


def _blanked(quote: re.Match[str]) -> str:
    start, end = (at - quote.start() for at in quote.span(quote.lastindex or 0))
    return quote[0][:start] + "_" * (end - start) + quote[0][end:]
