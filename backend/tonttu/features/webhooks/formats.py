"""The bodies that Alertmanager, Grafana and Uptime Kuma post. Fields that are of no use here are ignored."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field

from tonttu.features.watch.condition import Severity
from tonttu.features.webhooks.alert import Alert, Phase

MOST_ALERTS = 500
# As cAdvisor, Docker's service discovery and common rules call a container.
_NAME_LABELS = (
    *("container", "container_name", "name", "container_label_com_docker_compose_service"),
    *("compose_service", "service", "service_name", "app"),
)
_ADDRESS_LABELS = ("target", "url", "instance")
_MACHINE_LABELS = ("host", "hostname", "host_name", "nodename", "node")
_MILD = ("warning", "warn", "info", "notice", "low", "minor")
# Go writes a time that is not set as the year 1.
_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
_KUMA_PHASES = {0: Phase.FIRING, 1: Phase.RESOLVED}


class LabelledAlert(BaseModel):
    status: Literal["firing", "resolved"]
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    starts_at: Annotated[AwareDatetime | None, Field(alias="startsAt")] = None

    def as_alert(self) -> Alert:
        labels, notes = self.labels, self.annotations or {}
        name = labels.get("alertname") or "An alert"
        names = [labels[label] for label in _NAME_LABELS if labels.get(label)]
        addresses = [labels[label] for label in _ADDRESS_LABELS if labels.get(label)]
        place = next(iter([*names, *addresses]), "")
        return Alert(
            identity=repr(sorted(labels.items())),  # What the fingerprint is a hash of.
            phase=self._phase(),
            name=name,
            title=f"{name} on {place}" if place else name,
            said="\n".join(filter(None, map(notes.get, ("summary", "description", "message")))),
            details=", ".join(f"{label}={value}" for label, value in labels.items() if label != "alertname"),
            severity=Severity.WARNING if labels.get("severity", "").lower() in _MILD else Severity.FAILURE,
            since=_if_set(self.starts_at),
            names=names,
            addresses=[*addresses, *filter(None, [labels.get("job")])],
            machines=[labels[label] for label in _MACHINE_LABELS if labels.get(label)],
        )

    def _phase(self) -> Phase:
        if self.status == "resolved":
            return Phase.RESOLVED
        is_test = (self.labels.get("alertname"), self.labels.get("instance")) == ("TestAlert", "Grafana")
        return Phase.ONE_OFF if is_test else Phase.FIRING


class AlertGroup(BaseModel):
    """Alertmanager's version 4, which Grafana extends."""

    alerts: Annotated[list[LabelledAlert], Field(max_length=MOST_ALERTS)]

    def as_alerts(self) -> list[Alert]:
        # The severity "none" marks an alert that always fires, to prove that alerting works.
        return [each.as_alert() for each in self.alerts if each.labels.get("severity") != "none"]


class KumaHeartbeat(BaseModel):
    status: int
    """0 is down, 1 up, 2 pending and 3 under maintenance."""
    msg: str | None = None
    important: bool = False
    """The status has just changed. A reminder that a monitor is still down has it false."""
    time: datetime | None = None
    """In UTC, though it does not say so."""

    @property
    def changed_at(self) -> datetime | None:
        return _if_set(self.time.replace(tzinfo=UTC)) if self.important and self.time else None


class KumaMonitor(BaseModel):
    id: int
    name: str
    type: str | None = None
    url: str | None = None
    hostname: str | None = None
    port: int | str | None = None
    docker_container: str | None = None

    @property
    def address(self) -> str:
        """A monitor keeps the fields of every type that it has had."""
        if self.type in (None, "http", "keyword", "json-query", "real-browser"):
            return self.url or ""
        return ":".join(str(part) for part in (self.hostname, self.port) if part) if self.hostname else ""


class KumaEvent(BaseModel):
    """A test, and a warning about a certificate, come with neither a heartbeat nor a monitor."""

    msg: str
    heartbeat: KumaHeartbeat | None = None
    monitor: KumaMonitor | None = None

    def as_alerts(self) -> list[Alert]:
        if not (self.heartbeat and self.monitor):
            title = "A message from Uptime Kuma"
            return [Alert(self.msg, Phase.ONE_OFF, "Uptime Kuma", title, self.msg, severity=Severity.WARNING)]
        if not (phase := _KUMA_PHASES.get(self.heartbeat.status)):
            return []
        monitor = self.monitor
        alert = Alert(
            identity=str(monitor.id),
            phase=phase,
            name=monitor.name,
            title=f"{monitor.name} is down",
            said=self.heartbeat.msg or self.msg,
            details=monitor.address,
            since=self.heartbeat.changed_at,
            names=[monitor.docker_container or ""] if monitor.type == "docker" else [],
            addresses=[monitor.address, monitor.name],
        )
        return [alert]


def _if_set(moment: datetime | None) -> datetime | None:
    return moment if moment and moment > _EARLIEST else None
