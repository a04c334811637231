"""A container's symptoms: the few lines that rules explain and that a card quotes."""

from dataclasses import dataclass
from functools import cached_property

from tonttu_adapter.findings.directory import Directory
from tonttu_adapter.findings.evidence import Evidence, Scene
from tonttu_adapter.findings.phase import Phase, phase_of
from tonttu_adapter.findings.reading import live_errors, recurring, vocabulary
from tonttu_adapter.findings.reading.everyday import is_beside_its_work
from tonttu_adapter.findings.reading.last_words import LastWords, last_words, lead_up, oddities
from tonttu_adapter.findings.reading.patterns import Digest, Pattern
from tonttu_adapter.findings.schema import EvidenceLine
from tonttu_adapter.schema import ContainerDetails, Probe

_MOST_LIVE_ERRORS = 3


@dataclass(frozen=True)
class Case:
    evidence: Evidence
    scene: Scene

    @property
    def name(self) -> str:
        return self.evidence.name

    @property
    def container(self) -> ContainerDetails:
        return self.evidence.container

    @property
    def directory(self) -> Directory:
        return self.scene.directory

    @property
    def examined_neighbours(self) -> list[Evidence]:
        seen = (self.scene.evidence.get(each.name) for each in self.directory.neighbours(self.container))
        return list(filter(None, seen))

    @cached_property
    def phase(self) -> Phase:
        return phase_of(self.evidence)

    @property
    def has_died(self) -> bool:
        return self.phase in (Phase.CRASHED, Phase.LOOPING)

    @property
    def is_serving(self) -> bool:
        """As far as Docker can tell."""
        return self.phase in (Phase.UP, Phase.STARTING)

    @property
    def has_replicas_up(self) -> bool:
        """A Swarm service may go on serving while one of its tasks fails."""
        return bool(self.evidence.service and self.evidence.service.running and not self.is_serving)

    @property
    def telling_log(self) -> Digest:
        """A looping container that is up for the moment has not said its last words yet."""
        is_between_crashes = self.has_died and self.evidence.is_running
        return self.evidence.previous_log if is_between_crashes else self.evidence.log

    @cached_property
    def symptoms(self) -> list[EvidenceLine]:
        """The most telling first. Empty where nothing seems wrong."""
        if self.phase is Phase.START_FAILED:
            return [EvidenceLine(text=self.container.error, source="engine", container=self.name)]
        if self.has_died:
            return [self.quote(pattern) for pattern in self._last_words.decisive]
        if not self.evidence.is_running:
            return []
        errors = [self.quote(pattern) for pattern in self._live_errors[:_MOST_LIVE_ERRORS]]
        return errors + self.probe_output if self.phase is Phase.UNHEALTHY else errors

    @property
    def context(self) -> list[EvidenceLine]:
        """Lines that are shown but not explained, in case the symptoms mislead."""
        if self.has_died:
            return [self.quote(pattern) for pattern in self._last_words.context]
        if not self.evidence.is_running:
            return []
        log, errors = self.evidence.log, self._live_errors
        shown = [each for error in errors[:1] if error in log.patterns for each in lead_up(error, log)]
        if self.phase is Phase.UNHEALTHY:
            guesses = [*self._last_words.decisive, *oddities(log)[-1:], *live_errors.complaints(log)[:2]]
            shown += [each for each in guesses if not each.is_routine]
        return [self.quote(each) for each in (*shown, *errors[_MOST_LIVE_ERRORS:])]

    @property
    def failed_probe(self) -> Probe | None:
        probes = self.container.health_check.probes if self.container.health_check else []
        return probes[-1] if probes and probes[-1].exit_code else None

    @property
    def probe_output(self) -> list[EvidenceLine]:
        probe, check = self.failed_probe, self.container.health_check
        if not (probe and check and probe.output.strip()):
            return []
        # curl draws a progress table before it says what went wrong, and a trace ends in its error.
        said = probe.output[max(probe.output.find("curl: ("), 0) :].strip().splitlines()
        text = said[-1] if said[0].startswith("Traceback") else "\n".join(said[-3:])
        count = max(check.failing_streak, 1)
        return [
            EvidenceLine(text=text, source="health check", container=self.name, count=count, time=probe.time)
        ]

    def quote(self, pattern: Pattern) -> EvidenceLine:
        return EvidenceLine(
            text=pattern.text, source="log", container=self.name, count=pattern.count, time=pattern.last_seen
        )

    def cite_setting(self, text: str) -> EvidenceLine:
        return EvidenceLine(text=text, source="settings", container=self.name)

    def is_side_issue(self, error: Pattern) -> bool:
        """Worth a look, but no alarm. A health check that does not pass bears any error out."""
        return self.phase is Phase.UP and is_beside_its_work(error, is_server=self._is_server)

    @cached_property
    def _is_server(self) -> bool:
        """It is there for visitors, as against a worker, whose log tells all that it does."""
        ready = (p for p in self.evidence.log.patterns if p.is_all_clear)
        is_open = self.container.ports or self.container.exposed_ports or self.container.health == "healthy"
        return bool(is_open) or any(not p.says(vocabulary.AS_A_CLIENT) for p in ready)

    @cached_property
    def _last_words(self) -> LastWords:
        return last_words(self.telling_log)

    @cached_property
    def _live_errors(self) -> list[Pattern]:
        log, now = self.evidence.log, self.evidence.now
        passes, aside = self.container.health == "healthy", self.is_side_issue
        failing = live_errors.failing_now(log, now, passes_health_check=passes, is_side_issue=aside)
        failing = failing or live_errors.impairments(self.evidence.long_log, now)
        failing = failing or recurring.failing_in_part(
            log, now, passes_health_check=passes, is_side_issue=aside
        )
        return failing or (live_errors.behind_failing_check(log) if self.phase is Phase.UNHEALTHY else [])
