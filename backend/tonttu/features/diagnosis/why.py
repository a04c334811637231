"""/why and /problems: cards, with no model."""

from tonttu.core.place import qualified
from tonttu.core.reply import Reply
from tonttu.core.turn import Turn
from tonttu.features.changes.allowing import cures_on
from tonttu.features.diagnosis.card import report_card
from tonttu.features.homelab.adapter import fetch, or_candidates
from tonttu.services import Services
from tonttu.store.changes import Changes
from tonttu_adapter.findings.schema import Report


async def diagnose(turn: Turn, name: str) -> Report:
    report = (await fetch(turn, "diagnose", Report, {"name": name} if name else {})).widened()
    if not name and len(report.diagnoses) == 1:
        turn.subject = qualified(report.diagnoses[0].container, turn.host)
    return report


async def why(services: Services, turn: Turn, name: str) -> Reply:
    return await or_candidates(_card(services, turn, name.strip(" ?")), lambda candidate: f"/why {candidate}")


async def problems(services: Services, turn: Turn, arguments: str) -> Reply:
    return await _card(services, turn, "")


async def _card(services: Services, turn: Turn, name: str) -> Reply:
    return await linked_card(services, turn, await diagnose(turn, name))


async def linked_card(services: Services, turn: Turn, report: Report) -> Reply:
    from tonttu.features.knowledge.links import with_links  # It reads the watch, which imports this.

    for diagnosis in report.diagnoses:
        if diagnosis.culprit and (
            accusation := await Changes(services.database, turn.host).accusation(diagnosis.culprit)
        ):
            diagnosis.changes.insert(0, accusation)
    card = report_card(report, await cures_on(services, turn.host))
    return await with_links(services, card, report.diagnoses, turn.host)
