"""/why and /problems: cards, with no model."""

from tonttu.core.place import qualified
from tonttu.core.reply import Reply
from tonttu.core.turn import Turn
from tonttu.features.changes.allowing import cures_on
from tonttu.features.diagnosis.card import report_card
from tonttu.features.homelab.adapter import fetch, or_candidates
from tonttu.features.reading.symptoms import tells_of_symptom
from tonttu.services import Services
from tonttu.store.changes import Changes
from tonttu_adapter.findings.schema import Report


async def diagnose(turn: Turn, name: str) -> Report:
    report = as_told(await fetch(turn, "diagnose", Report, {"name": name} if name else {}), turn)
    if not name and len(report.diagnoses) == 1:
        turn.subject = qualified(report.diagnoses[0].container, turn.host)
    return report


def as_told(report: Report, turn: Turn) -> Report:
    return report.widened(has_symptom=report.suspect is not None and tells_of_symptom(turn.message.text))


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
