"""Weigh a container's own faults against those of what it depends on, and follow the blame to its end."""

from dataclasses import replace
from functools import cached_property

from tonttu_adapter.findings import rules
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Scene
from tonttu_adapter.findings.finding import Finding, docker
from tonttu_adapter.findings.leads import with_settings
from tonttu_adapter.findings.links import Link, is_proxy, is_traefik, links_of
from tonttu_adapter.findings.other_side import with_other_side
from tonttu_adapter.findings.phase import Phase
from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.rules import (
    connections,
    health,
    lifecycle,
    limits,
    listening,
    missing_hosts,
    swarm,
    traffic,
)
from tonttu_adapter.findings.schema import Confidence, EvidenceLine, NextStep

_PROXYING = vocabulary.any_of("upstream | backend | gateway | proxy")
_BY_LABEL = "*"


class Inquiry:
    """Explains each container of a scene once."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.cases = {name: Case(evidence, scene) for name, evidence in scene.evidence.items()}
        self._findings: dict[str, Finding | None] = {}

    def proxies_before(self, name: str) -> list[Case]:
        """Those that call this container or fail to reach it, and Traefik, which finds its apps by label."""
        known = {proxy.name: proxy for key in (name, _BY_LABEL) for proxy in self._proxies.get(key, ())}
        return [proxy for proxy in known.values() if proxy.name != name]

    @cached_property
    def _proxies(self) -> dict[str, list[Case]]:
        by_app: dict[str, list[Case]] = {}
        for proxy in filter(_acts_as_proxy, self.cases.values()):
            apps = [link.target.name for link in links_of(proxy) if link.target]
            if (finding := self.finding(proxy.name)) and finding.unreachable:
                apps.append(finding.unreachable)
            for app in apps + [_BY_LABEL] * is_traefik(proxy.container):
                by_app.setdefault(app, []).append(proxy)
        return by_app

    def casualties(self, culprit: str) -> dict[str, Finding]:
        """The containers whose trouble is traced to this one, with what was found of each."""
        return self._casualties.get(culprit, {})

    @cached_property
    def _casualties(self) -> dict[str, dict[str, Finding]]:
        by_culprit: dict[str, dict[str, Finding]] = {}
        for name in self.cases:
            if (finding := self.finding(name)) and finding.path:
                by_culprit.setdefault(finding.path[-1], {})[name] = finding
        return by_culprit

    def finding(self, name: str) -> Finding | None:
        """None where nothing is wrong."""
        if name not in self._findings:
            self._findings[name] = None  # Containers may depend on each other in a circle.
            case = self.cases[name]
            finding = swarm.own_trouble(case) or self._explain(case)
            if service := case.evidence.service:
                finding = swarm.as_service(case, service, finding)
            # Whatever a rule made of them, the decisive lines are shown.
            if finding:
                if not finding.path:
                    finding = with_other_side(case, with_settings(case, finding, case.symptoms))
                context = case.context[:1] if finding.path else case.context
                self._findings[name] = finding.with_evidence(*case.symptoms, *context)
        return self._findings[name]

    def _explain(self, case: Case) -> Finding | None:
        if case.phase is Phase.FINISHED:
            return None
        if resting := lifecycle.at_rest(case):
            return (self._from_links(case) if case.phase is Phase.NEVER_STARTED else None) or resting
        return (
            limits.out_of_memory(case)
            or self._from_shared_network(case)
            or health.broken_health_check(case)
            or self._from_symptoms(case)
            or self._while_up(case)
            or (None if self._seems_fine(case) else self._unexplained(case))
        )

    def _unexplained(self, case: Case) -> Finding:
        """An error that no rule knows may yet come from a dependency that is out, so both are told."""
        own = lifecycle.unexplained(case)
        theirs = next(filter(None, (self._broken_target(case, link) for link in links_of(case))), None)
        if theirs is None:
            amiss = next(filter(None, (connections.set_amiss(case, link) for link in links_of(case))), None)
            return replace(own, cause=f"{own.cause} Also, {amiss.cause}") if amiss else own
        cause = f"{own.cause} Also, {theirs.lead}. {theirs.cause}"
        return replace(own, cause=cause).with_evidence(*case.symptoms, *theirs.evidence[:1])

    def _seems_fine(self, case: Case) -> bool:
        if not case.is_serving:
            return False
        # A quiet app says nothing when its database returns, and its last words stay an error.
        return not case.symptoms or any(
            link.error == case.symptoms[0]
            and (connections.has_come_back(link, target) or connections.has_served_since(case, link, target))
            for link in links_of(case)
            if link.target and (target := self.scene.evidence.get(link.target.name))
        )

    def _from_symptoms(self, case: Case) -> Finding | None:
        """Its own error comes first, unless that error is about reaching something else."""
        for symptom in case.symptoms:
            if case.has_died and _is_overtaken(symptom, case.symptoms[0]):
                continue
            if known := rules.recognise(case, symptom):
                known = self._relayed(case, known) or known
                return known if symptom is case.symptoms[0] else replace(known, confidence=Confidence.MEDIUM)
            if vocabulary.NETWORK_FAILURE.search(symptom.text):
                break
        has_own_reason = case.has_died and any(vocabulary.FAILURE.search(s.text) for s in case.symptoms[:1])
        return self._from_links(case, proven_only=has_own_reason or case.phase is Phase.START_FAILED)

    def _relayed(self, case: Case, own: Finding) -> Finding | None:
        """An app logs its database's "no space left" as though the disk were its own."""
        for link in links_of(case):
            target = self.cases.get(link.target.name) if link.target else None
            theirs = self.finding(target.name) if target and target.evidence.is_running else None
            if target and theirs and theirs.kind == own.kind and case.name not in theirs.path:
                return theirs.seen_from(case.name, target.name)
        return None

    def _while_up(self, case: Case) -> Finding | None:
        if case.has_died or not case.evidence.is_running:
            return None
        if known := rules.lasting_fault(case) or rules.recurring_fault(case):
            return self._relayed(case, known) or known
        checks = (
            traffic.turned_away,
            traffic.shuts_out_its_proxy,
            traffic.redirect_loop,
            lifecycle.restarts_inside,
            listening.published_in_vain,
        )
        return next(filter(None, (check(case) for check in checks)), None)

    def _from_links(self, case: Case, *, proven_only: bool = False) -> Finding | None:
        links = [link for link in links_of(case) if link.error or not proven_only]
        # A dependency that is plainly broken outranks any guess at why a sound one cannot be reached.
        for judge in (self._broken_target, self._sound_target, self._no_target):
            for link in links:
                if finding := judge(case, link):
                    return finding.with_evidence(link.error)
        return None

    def _broken_target(self, case: Case, link: Link) -> Finding | None:
        target = self.cases.get(link.target.name) if link.target else None
        theirs = self.finding(target.name) if target else None
        if target is None or theirs is None or case.name in theirs.path:
            return None
        if not _is_felt(case, link, target, theirs):
            return None
        return _blame(case, link, target.name, theirs)

    def _sound_target(self, case: Case, link: Link) -> Finding | None:
        target = self.scene.evidence.get(link.target.name) if link.target else None
        if target is None or target.is_running:
            return connections.unreachable(case, link, target) if target else None
        if not link.error or self.cases[target.name].phase is not Phase.FINISHED:
            return None
        step = docker(f"Start {target.name}.", "start", target.name)
        ended = Finding(
            "stopped", f"{target.name} is not running: it exited with code 0.", step, restart_helps=True
        )
        return _blame(case, link, target.name, ended)

    def _no_target(self, case: Case, link: Link) -> Finding | None:
        if link.target:
            return None
        return self._former_holder(case, link) or missing_hosts.absent(case, link)

    def _former_holder(self, case: Case, link: Link) -> Finding | None:
        """A container gives up its address when it stops, so an error may name an address that nobody has."""
        for suspect in missing_hosts.former_holders(case, link):
            if self.cases[suspect.name].is_serving:
                return missing_hosts.stale_address(case, link, suspect)
            if theirs := self.finding(suspect.name):
                return replace(theirs.seen_from(case.name, suspect.name), confidence=Confidence.MEDIUM)
        return None

    def _from_shared_network(self, case: Case) -> Finding | None:
        if not case.container.network_mode.startswith("container:"):
            return None
        summary = self.scene.directory.network_owner(case.container)
        if summary is None:
            cause = (
                f"{case.name} has no network: the container whose network it shared was removed or recreated."
            )
            return Finding(
                "network_lost", cause, NextStep(text=f"Recreate {case.name}; a restart is not enough.")
            )
        owner = self.cases.get(summary.name)
        if owner is None:
            return None
        theirs = None if owner.is_serving else self.finding(owner.name)
        if theirs and theirs.kind != health.BROKEN_CHECK:
            lead = f"{case.name} uses the network of {owner.name}"
            return replace(theirs.seen_from(case.name, owner.name), lead=lead)
        ours, theirs_started = case.container.started_at, owner.container.started_at
        if not (case.evidence.is_running and ours and theirs_started and theirs_started > ours):
            return None
        cause = (
            f"{case.name} has lost its network: it shares that of {owner.name}, which has restarted since."
        )
        step = docker(f"Restart {case.name}, so that it joins the new network.", "restart", case.name)
        return Finding("network_lost", cause, step, restart_helps=True)


def _acts_as_proxy(case: Case) -> bool:
    return is_proxy(case.container) or any(_PROXYING.search(line.text) for line in case.symptoms)


def _is_overtaken(symptom: EvidenceLine, best: EvidenceLine) -> bool:
    """An earlier line that fits a rule must not displace a later one that says exactly what is wrong."""
    is_earlier = bool(symptom.time and best.time and symptom.time < best.time)
    return is_earlier and bool(vocabulary.SETTING.search(best.text))


def _blame(case: Case, link: Link, target: str, theirs: Finding) -> Finding:
    blamed = theirs.seen_from(case.name, target)
    if link.is_guess:
        blamed = replace(blamed, lead=blamed.lead.replace(" depends", " seems to depend", 1))
    return blamed if link.error and not link.is_guess else replace(blamed, confidence=Confidence.MEDIUM)


def _is_felt(case: Case, link: Link, target: Case, theirs: Finding) -> bool:
    """Whether the trouble of a dependency is also the dependant's."""
    if theirs.kind == health.BROKEN_CHECK:
        # Compose does not start what waits for a dependency to be healthy.
        return case.phase is Phase.NEVER_STARTED
    if target.has_replicas_up and not link.error:
        return False
    if link.error:
        return (
            not target.is_serving
            or bool(theirs.path or target.symptoms)
            or theirs.kind in ("listens_on_loopback", "out_of_memory")
        )
    if target.is_serving and not theirs.path:
        return bool(case.symptoms and target.symptoms)
    # A name in a setting may be a leftover, and a passing health check says that it is not missed.
    return link.declared or case.container.health != "healthy"
