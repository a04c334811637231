"""Ties an error to the setting that it is about, whatever the program and its wording."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.reading.entries import without_frames
from tonttu_adapter.findings.schema import EvidenceLine, NextStep
from tonttu_adapter.redaction import MASK

_SHORTEST_VALUE = 4
_MOST_CITED = 2
_OF_THE_IMAGE = re.compile(r"PATH|HOME|HOSTNAME|PWD|TERM|\w*_VERSION")
_PLAIN_WORD = re.compile(r"[A-Za-z]+")
_URL = re.compile(r"\b(https?)://([\w.-]+)")
_SLIPS = {
    r"^([\"']).*\1$": "The quotes have become part of the value.",
    r"\s#": "The comment after it has become part of the value.",
    r"\$\{?[A-Za-z_]+": "The variable in it has not been filled in.",
    r"^~": "The ~ in it has not been expanded.",
}


def with_settings(case: Case, finding: Finding, errors: Sequence[EvidenceLine]) -> Finding:
    """Adds the variables whose name or value the first error holds."""
    error = "\n".join(without_frames(each.text) for each in errors[:1])
    env = {name: value for name, value in case.container.env.items() if not _OF_THE_IMAGE.fullmatch(name)}
    by_value = sorted((n for n in env if _holds_value(error, env[n])), key=lambda name: -len(env[name]))
    by_name = [name for name in env if "_" in name and _holds(error, name)]
    names = list(dict.fromkeys([*by_name, *by_value]))[:_MOST_CITED]
    finding = _with_outbound_proxy(case, finding, error)
    if not names:
        return finding
    first, cause = names[0], finding.cause
    if first not in cause and first in by_value and env[first] in cause and cause.endswith("”"):
        cause += f" That value comes from its setting {first}."
    cause += next((f" {slip}" for shape, slip in _SLIPS.items() if re.search(shape, env[first])), "")
    cited = [case.cite_setting(f"{name}={env[name]}") for name in names]
    return replace(finding, cause=cause).with_evidence(*cited)


def _with_outbound_proxy(case: Case, finding: Finding, error: str) -> Finding:
    """The error names the neighbour that was meant, while it was the proxy that answered."""
    env = {name.lower(): (name, value) for name, value in case.container.env.items() if value}
    url = _URL.search(error)
    if not url or f"{url[1]}_proxy" not in env or not case.directory.going_by(url[2], case.container):
        return finding
    if url[2] in re.split(r"[,\s]+", env.get("no_proxy", ("", ""))[1]):
        return finding
    name, value = env[f"{url[1]}_proxy"]
    cause = f"{finding.cause} That call goes to the proxy in {name}, as no_proxy lacks {url[2]}."
    step = NextStep(text="Add its neighbours' names to no_proxy, then recreate the container.")
    return replace(finding, cause=cause, step=step).with_evidence(case.cite_setting(f"{name}={value}"))


def _holds_value(error: str, value: str) -> bool:
    if len(value) < _SHORTEST_VALUE or MASK in value:
        return False
    # A plain word turns up by chance, unless the program quotes it.
    if _PLAIN_WORD.fullmatch(value):
        return f'"{value}"' in error or f"'{value}'" in error
    return _holds(error, value)


def _holds(text: str, part: str) -> bool:
    return part in text and re.search(rf"(?<![\w/]){re.escape(part)}(?![\w/-])", text) is not None
