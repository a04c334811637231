"""Turns an alert into a condition, with what Tonttu itself can see of the trouble."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256

from tonttu.core.gate import OnHost
from tonttu.core.place import on_host, plain
from tonttu.core.reply import Block, Button, Note, Reply, Text
from tonttu.core.text import clip_line, well_formed
from tonttu.core.tool import LOCAL_HOST
from tonttu.features.diagnosis.attaching import with_diagnosis
from tonttu.features.homelab.adapter import attempt
from tonttu.features.homelab.locating import take_inventory
from tonttu.features.watch.condition import Condition
from tonttu.features.webhooks.alert import Alert
from tonttu.features.webhooks.placing import Place, place_of
from tonttu.services import Services
from tonttu_adapter.findings.schema import Report
from tonttu_adapter.schema import ContainerSummary

KEY_PREFIX = "webhook:"
# A sender that gets no answer soon gives up, or sends it all again.
PATIENCE_SECONDS = 8
MOST_DIAGNOSES = 10
_NAME_CHARS = 100
_TEXT_CHARS = 600
# Cut only after it is redacted, since half a secret would not be known.
_READ_CHARS = 8000


@dataclass(frozen=True)
class Sender:
    program: str
    key_name: str
    """Tells apart two instances of a program, whose monitors may have the same numbers."""

    def key_of(self, alert: Alert) -> str:
        digest = sha256(ascii((self.program, self.key_name, alert.identity)).encode())
        return KEY_PREFIX + digest.hexdigest()[:24]


@dataclass
class Examiner:
    """For the alerts of one request."""

    services: Services
    sender: Sender
    _containers: Sequence[ContainerSummary] = ()
    _reports: dict[Place, Report] = field(default_factory=dict)

    async def conditions(self, alerts: Sequence[Alert]) -> list[Condition]:
        if alerts:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self._look(alerts)
        return [self._diagnosed(alert) for alert in alerts]

    def as_told(self, alert: Alert) -> Condition:
        name, title = (self._clean(text, _NAME_CHARS) for text in (alert.name, alert.title))
        said, details = self._clean(alert.said, _TEXT_CHARS), self._clean(alert.details, _TEXT_CHARS)
        blocks: list[Block] = [Text(said or title, f"{self.sender.program} says:")]
        return Condition(
            key=self.sender.key_of(alert),
            subject=name,
            kind=name,
            title=title,
            cause=f"{self.sender.program} says: {(said or title).rstrip('.')}.",
            card=Reply([*blocks, *([Note(details)] if details else [])]),
            severity=alert.severity,
            since=alert.since,
            groups=[name],
        )

    async def _look(self, alerts: Sequence[Alert]) -> None:
        await self.services.screen.refresh()
        caller = self.services.background
        self._containers = (await take_inventory(self.services, caller)).containers
        # The diagnosis of a whole host takes the longest.
        places = sorted(dict.fromkeys(map(self._place_of, alerts)), key=lambda place: not place.container)
        for place in places[:MOST_DIAGNOSES]:
            arguments = {"name": plain(place.container)} if place.container else {}
            report = await attempt(OnHost(caller, place.host), "diagnose", Report, arguments)
            if isinstance(report, Report):
                self._reports[place] = report

    def _diagnosed(self, alert: Alert) -> Condition:
        told, place = self.as_told(alert), self._place_of(alert)
        name, report = place.container, self._reports.get(place)
        if name and report and report.diagnoses:
            told = replace(told, subject=name)
            return with_diagnosis(told, report.diagnoses[0], self._containers, place.host)
        if name:
            why = Button(f"Why {name}?", f"/why {name}")
            return replace(told, subject=name, card=Reply(told.card.blocks, [[why]]))
        label = "This host:" if place.host == LOCAL_HOST else f"{place.host}:"
        findings = [Text(finding.cause, label) for finding in report.host] if report else []
        doubt = "It names none of my containers" if report else "I could not look at my containers"
        blocks = [*told.card.blocks, *findings, Note(f"{on_host(doubt, place.host)}.")]
        return replace(told, card=Reply(blocks, [[Button("All problems", "/problems")]]))

    def _place_of(self, alert: Alert) -> Place:
        return place_of(alert, self.services.hosts, self._containers)

    def _clean(self, text: str, chars: int) -> str:
        return clip_line(self.services.redactor.redact(well_formed(text[:_READ_CHARS])), chars)
