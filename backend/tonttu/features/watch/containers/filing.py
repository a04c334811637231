"""Files each trouble under the incident that it belongs to, and closes those that are over."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from tonttu.core.reply import Reply, Text
from tonttu.features.watch.condition import Condition, Incident
from tonttu.features.watch.containers.known import Known
from tonttu.features.watch.containers.trouble import KEY_PREFIX, WAITING_KINDS, Trouble
from tonttu.features.watch.course import ended
from tonttu.features.watch.desk import Desk
from tonttu.features.watch.incidents import record
from tonttu_adapter.tools.wording import some

# How long a container must stay well: after its restart policy brought it back, and after somebody did.
PROBATION = timedelta(seconds=60)
BRIEF_PROBATION = timedelta(seconds=5)
_AFTERMATH = " aftermath"
# Causes that say no more than "it failed", and so do not set a casualty apart from its incident.
_VAGUE_KINDS = WAITING_KINDS | {"crashed", "unhealthy", "errors", "restarted", "network_lost"}


async def file_trouble(desk: Desk, trouble: Trouble, condition: Condition) -> None:
    incidents = await desk.ledger.open(KEY_PREFIX)
    is_root_news = any(each.name == trouble.root for each in trouble.failing)
    home = _home(incidents, condition, is_root_news=is_root_news)
    absorbed = [
        each
        for each in incidents
        if each != home and each.condition.subject in (*condition.affected, condition.subject)
    ]
    if home:
        old = home.condition
        is_same_story = (old.kind, old.title) == (condition.kind, condition.title)
        if old.key != condition.key or is_same_story or not is_root_news:
            # What was captured at the moment stays.
            grace = old.grace if home.alerts else condition.grace
            condition = _joined(replace(old, grace=grace), [condition])
        else:
            condition = _joined(condition, [old])
    await record(desk, _joined(condition, [each.condition for each in absorbed]), absorbed)


async def close_recovered(desk: Desk, containers: Mapping[str, Known]) -> list[Incident]:
    closed = []
    for incident in await desk.ledger.open(KEY_PREFIX):
        condition = incident.condition
        over_at, root_over_at = _over_at(incident, containers), _root_back_at(incident, containers)
        if over_at and over_at <= desk.now:
            members = [containers[name] for name in _members(condition) if name in containers]
            at = max((each.calm_since for each in members), default=desk.now)
            closed.append(await desk.save(ended(incident, at, _ending(containers.get(condition.subject)))))
        elif root_over_at and root_over_at <= desk.now:
            await desk.save(replace(incident, condition=_aftermath(incident, containers)))
    return closed


def next_closing(incidents: Sequence[Incident], containers: Mapping[str, Known]) -> list[datetime]:
    moments = (_over_at(each, containers) or _root_back_at(each, containers) for each in incidents)
    return [moment for moment in moments if moment]


def _home(incidents: Sequence[Incident], new: Condition, *, is_root_news: bool) -> Incident | None:
    for incident in incidents:
        old = incident.condition
        if old.key == new.key or (old.subject == new.subject and not is_root_news):
            return incident
    ongoing = (each for each in incidents if not each.condition.key.endswith(_AFTERMATH))
    homes = (each for each in ongoing if new.subject in each.condition.affected)
    return next(homes, None) if new.kind in _VAGUE_KINDS else None


def _joined(condition: Condition, others: Sequence[Condition]) -> Condition:
    members = {name for each in (condition, *others) for name in _members(each)}
    return replace(condition, affected=sorted(members - {condition.subject}))


def _members(condition: Condition) -> list[str]:
    return [condition.subject, *condition.affected]


def _sound_at(known: Known | None, incident: Incident) -> datetime | None:
    """When it will count as being in order, if nothing more happens to it."""
    if not known:
        return incident.noticed_at
    if known.suspect_since or not (known.is_well or known.is_resting or known.gone_at):
        return None
    is_on_probation = known.is_well and (known.details.restart_count > 0 or known.oom_at is not None)
    if incident.alerts:
        return known.calm_since + (PROBATION if is_on_probation else BRIEF_PROBATION)
    return known.calm_since + BRIEF_PROBATION * 2 * is_on_probation


def _over_at(incident: Incident, containers: Mapping[str, Known]) -> datetime | None:
    moments = [_sound_at(containers.get(name), incident) for name in _members(incident.condition)]
    return max(filter(None, moments)) if all(moments) else None


def _root_back_at(incident: Incident, containers: Mapping[str, Known]) -> datetime | None:
    """When casualties that are still down will have had their chance."""
    root = containers.get(incident.condition.subject)
    if incident.condition.key.endswith(_AFTERMATH) or _over_at(incident, containers):
        return None
    return root.calm_since + PROBATION if root and root.is_well and not root.suspect_since else None


def _aftermath(incident: Incident, containers: Mapping[str, Known]) -> Condition:
    """Under another key, so that the culprit's next failure is news again."""
    condition = incident.condition
    left = [name for name in condition.affected if not _sound_at(containers.get(name), incident)]
    if not left or not _was_down(containers[condition.subject], incident):
        return replace(condition, key=condition.key + _AFTERMATH)
    advice = Text(f"{some(left, 20)} did not come back with it: restart them.", "Still down:")
    return replace(
        condition,
        key=condition.key + _AFTERMATH,
        title=f"{condition.name} is back, but {some(left, 2)} {'is' if len(left) == 1 else 'are'} not",
        card=Reply([advice, *condition.card.blocks], condition.card.buttons),
        advice_outlasts=False,
    )


def _was_down(root: Known, incident: Incident) -> bool:
    """A culprit may have run all along, as one does that listens on the wrong address."""
    return root.calm_since >= incident.spell_at - PROBATION


def _ending(root: Known | None) -> str:
    if not root or root.gone_at:
        return "was removed"
    return "is stopped" if root.is_resting else ""
