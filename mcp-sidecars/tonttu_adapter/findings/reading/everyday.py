"""Errors that a sound program logs for ever. They are worth a look, and prove no fault."""

from datetime import timedelta

from tonttu_adapter.findings.reading.patterns import Pattern
from tonttu_adapter.findings.reading.vocabulary import SYSTEM_FAULT, any_of

# Of the many devices and sites that a hub watches, some are always off.
_WATCHED = any_of(r"\A\w+ \([^)]+\) \[(?!homeassistant\.(?!components))\w+\. | \bmonitor #\d")
_HUB_NEEDS = any_of(r"\b(?:database|sql\w*|recorder|mqtt|broker|proxy|token|credentials)\b")
_BAD_FILE = any_of(r"\binput (?:file|buffer) (?:contains|has) | unsupported (?:image|file) | ffprobe failed")
# A connection or a stream that was up has broken, or a site has had a bad moment.
_HICCUP = any_of(r"""
    \bEOF\b | \A(?!.*\blookup ).*\bread (?:tcp|udp)\b | closed network connection | ECONNRESET
    connection terminated | server disconnected | other side closed | socket hang up
    read frames | ffmpeg process
    \b50[0-4]\b.{0,60}https:// | https://\S+ .{0,20}\b50[0-4]\b
""")
_NOW_AND_THEN = timedelta(minutes=2)


def is_everyday(error: Pattern) -> bool:
    if error.says(SYSTEM_FAULT):
        return False
    if error.says(_WATCHED):
        return not error.says(_HUB_NEEDS)
    is_seldom = error.count == 1 or error.usual_time > _NOW_AND_THEN
    return error.says(_BAD_FILE) or (is_seldom and error.says(_HICCUP))
