"""Errors that a sound program logs for ever. They are worth a look, and prove no fault."""

from datetime import timedelta

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.patterns import Pattern
from tonttu_adapter.findings.reading.vocabulary import any_of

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
# A program that is stuck tries again within seconds. Probes, scrapes and chores come more slowly.
_HAMMERING = timedelta(seconds=12)
_CONSEQUENCES = (
    vocabulary.FINAL,
    vocabulary.WAITING,
    vocabulary.SYSTEM_FAULT,
    vocabulary.REFUSAL,
    vocabulary.REQUEST_TARGET,
    vocabulary.ITS_OWN_SERVER,
    vocabulary.CHILD_FAILED,
    vocabulary.A_ROUND_OF_WORK,
)


def is_everyday(error: Pattern) -> bool:
    if error.says(vocabulary.SYSTEM_FAULT):
        return False
    if error.says(_WATCHED):
        return not error.says(_HUB_NEEDS)
    is_seldom = error.count == 1 or error.usual_time > _NOW_AND_THEN
    return error.says(_BAD_FILE) or (is_seldom and error.says(_HICCUP))


def is_beside_its_work(error: Pattern, *, is_server: bool) -> bool:
    """Nothing bears the error out, and the program has other things to do than what it fails at."""
    if _is_borne_out(error):
        return False
    if is_server or error.level is Level.WARNING:
        # A server works in silence, so that its errors seem to be all that it does.
        return error.usual_time > _HAMMERING
    is_its_work = error.is_verbatim and (error.usual_lines < 2 or error.latest.is_trace)
    return error.usual_time > _NOW_AND_THEN and not is_its_work


def _is_borne_out(error: Pattern) -> bool:
    is_in_vain = error.says(vocabulary.NETWORK_FAILURE) or error.says(vocabulary.FAILED)
    is_cut_off = is_in_vain and error.says(vocabulary.NEXT_DOOR)
    return is_cut_off or bool(error.http_status) or any(map(error.says, _CONSEQUENCES))
