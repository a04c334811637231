"""One root cause and the containers that it has brought down, and the condition that this amounts to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from tonttu.core.reply import Block, Button, Reply, Text
from tonttu.features.changes.buttons import Cures
from tonttu.features.diagnosis.card import diagnosis_blocks, fix_button
from tonttu.features.watch.condition import Condition
from tonttu.features.watch.containers.known import Known
from tonttu_adapter.findings.schema import Diagnosis, Verdict

KEY_PREFIX = "container:"
UNHEALTHY_GRACE = timedelta(seconds=30)
# What containers that start together get for finding each other.
SETTLING = timedelta(seconds=60)
# What a deliberate stop gets for turning out to be a restart, an update or a `compose down`.
STOP_GRACE = timedelta(seconds=5)
WAITING_KINDS = frozenset(
    ("dependency_was_down", "dependency_missing", "connection_refused", "unreachable", "unknown_host")
)
_CHOSEN_KINDS = ("stopped", "paused", "never_started", "dependency_missing")
_FALSE_START = timedelta(seconds=10)
_LOOP_RUN = timedelta(minutes=10)


@dataclass(frozen=True)
class Trouble:
    diagnosis: Diagnosis
    containers: Mapping[str, Known]
    """All that are known, by name."""
    examined: frozenset[str]

    @property
    def root(self) -> str:
        return self.diagnosis.culprit or self.diagnosis.container

    @property
    def members(self) -> set[str]:
        return {self.root, self.diagnosis.container, *self.diagnosis.casualties}

    @property
    def failing(self) -> list[Known]:
        """Those whose failure is news. One that only logs errors, or was stopped, raises no alert."""
        fresh = [self.containers[name] for name in sorted(self.members & self.examined)]
        return [each for each in fresh if self._is_failing(each)]

    def condition(self, now: datetime, accusation: str, runbook: Reply, cures: Cures) -> Condition:
        root, diagnosis = self.containers.get(self.root), self._told(accusation)
        _heading, *blocks = diagnosis_blocks(diagnosis)
        fix = fix_button(diagnosis, cures)
        return Condition(
            key=KEY_PREFIX + self.root,
            subject=self.root,
            kind=diagnosis.kind,
            title=f"{self.root} {self._headline(root)}",
            cause=f"{diagnosis.cause} {accusation}".strip(),
            card=Reply(
                [*blocks, *self._since_then(root), *runbook.blocks],
                [*fix, [self._logs_button(root)], *runbook.buttons],
            ),
            advice_outlasts=not diagnosis.restart_helps and diagnosis.kind not in _CHOSEN_KINDS,
            grace=self.grace(now),
            since=self.began(now),
            affected=sorted(self.members - {self.root}),
            groups=[root.details.project] if root and root.details.project else [],
            quotes=sorted({alias for name in self.members for alias in self._aliases(name)}),
        )

    def began(self, now: datetime) -> datetime:
        ends = (each.details.finished_at for each in self.failing if each.death or not each.is_retried)
        return min((each for each in ends if each), default=now) if not self._is_only_unhealthy else now

    def grace(self, now: datetime) -> timedelta:
        if self._is_only_unhealthy:
            is_young = any(_is_recent(each.launched_at, now) for each in self.failing)
            return UNHEALTHY_GRACE + SETTLING * is_young
        if all(each.is_retried and self._is_settling(each, now) for each in self.failing):
            return SETTLING
        may_be_leaving = self.diagnosis.kind in _CHOSEN_KINDS or self.diagnosis.verdict is Verdict.UNKNOWN
        return STOP_GRACE if may_be_leaving else timedelta(0)

    @property
    def _is_only_unhealthy(self) -> bool:
        return all(each.details.health == "unhealthy" and not each.has_failed for each in self.failing)

    def _is_failing(self, known: Known) -> bool:
        if not self.diagnosis.verdict.is_problem:
            # Docker restarted it while nobody watched, and has forgotten why.
            return known.has_failed and not known.death and self.diagnosis.verdict is not Verdict.FINISHED
        if known.details.state == "running":
            is_looping = self.diagnosis.verdict is Verdict.DOWN and known.details.restart_count > 0
            return known.has_failed or is_looping or known.details.health == "unhealthy"
        # What Compose has created waits for its turn. It is a casualty, but no news by itself.
        return known.details.state != "created" or bool(known.details.error)

    def _is_settling(self, known: Known, now: datetime) -> bool:
        """Whether it fails only because something that it needs has just been started."""
        moment = known.death.at if known.death else now
        launched = {
            other.name
            for other in self.containers.values()
            if other is not known and other.is_retried and _is_recent(other.launched_at, moment)
        }
        if known.name != self.root:
            root = self.containers.get(self.root)
            return self.root in launched and not (root and root.has_failed)
        if self.diagnosis.kind in (*WAITING_KINDS, "none"):
            return bool(launched)
        run = known.death.at - known.death.started_at if known.death and known.death.started_at else _LOOP_RUN
        needs = [self.containers[name].details for name in launched]
        is_waiting = any(
            each.project == known.details.project and each.service in known.details.depends_on
            for each in needs
        )
        return self.diagnosis.kind == "crashed" and run < _FALSE_START and is_waiting

    def _told(self, accusation: str) -> Diagnosis:
        diagnosis = self.diagnosis
        changes = [accusation] if accusation else diagnosis.changes
        update: dict[str, object] = {"casualties": [], "changes": changes}
        known = self.containers.get(diagnosis.container)
        if known and known.is_well and known.death and diagnosis.state.startswith("exited"):
            update["state"] = f"running again; it had {diagnosis.state}"
        if not diagnosis.verdict.is_problem:
            cause = f"{self.root} exited, and Docker restarted it while Tonttu was not watching."
            update |= {"kind": "restarted", "cause": cause}
        return diagnosis.model_copy(update=update)

    def _headline(self, root: Known | None) -> str:
        if not root or root.gone_at:
            return "is gone, and others need it"
        if self.diagnosis.kind in _CHOSEN_KINDS and not root.has_failed:
            return "was stopped, and others need it" if root.is_resting or root.death else "is down"
        details, death = root.details, root.death
        was_brief = death and death.started_at and death.at - death.started_at < _LOOP_RUN
        if root.is_retried and details.restart_count >= 2 and (was_brief or details.state == "restarting"):
            return "keeps crashing"
        if details.state != "running":
            return "is down"
        if root.has_failed and (death or details.restart_count):
            return "crashed and was restarted"
        return "is unhealthy" if details.health == "unhealthy" else "is not working properly"

    def _since_then(self, root: Known | None) -> Iterator[Block]:
        if (
            root
            and root.is_well
            and root.death
            and root.death.was_asked_for
            and self.diagnosis.kind == "stopped"
        ):
            yield Text(f"{self.root} is running again.", "Since then:")

    def _logs_button(self, root: Known | None) -> Button:
        name = self.root if root and not root.gone_at else self.diagnosis.container
        return Button(f"Logs of {name}", f"/logs {name}")

    def _aliases(self, name: str) -> Iterator[str]:
        yield name
        if (known := self.containers.get(name)) and (project := known.details.project):
            yield from (project, f"{project}/{known.details.service}")


def _is_recent(moment: datetime | None, now: datetime) -> bool:
    return moment is not None and abs(now - moment) < SETTLING
