"""What has gone wrong."""

from datetime import datetime, timedelta
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel

from tonttu.channels.web.needs import Admin, Limit, Number, WebDep, require
from tonttu.channels.web.replies import Answer, ReplyJson
from tonttu.core.errors import Problem
from tonttu.core.principal import Scope
from tonttu.features.watch.alerts import alert
from tonttu.features.watch.commands import find_incident
from tonttu.features.watch.condition import Incident, Severity
from tonttu.features.watch.incidents import Incidents
from tonttu.features.watch.ledger import KEPT_FOR

router = APIRouter(prefix="/api/incidents", tags=["incidents"])


class IncidentJson(BaseModel):
    id: int
    host: str
    subject: str
    title: str
    cause: str
    severity: Severity
    opened_at: datetime
    closed_at: datetime | None
    times: int
    acknowledged_by: str
    card: ReplyJson

    @classmethod
    def of(cls, incident: Incident) -> Self:
        condition = incident.condition
        return cls(
            id=incident.id,
            host=condition.host,
            subject=condition.subject,
            title=condition.title,
            cause=condition.cause,
            severity=condition.severity,
            opened_at=incident.opened_at,
            closed_at=incident.closed_at,
            times=incident.spells,
            acknowledged_by=incident.acknowledged_by,
            card=ReplyJson.of(alert(incident)),
        )


@router.get("", dependencies=[require(Scope.HOMELAB)])
async def list_incidents(
    web: WebDep,
    days: Annotated[int, Query(ge=0, le=KEPT_FOR.days, description="0 gives only the open ones.")] = 7,
    about: Annotated[str, Query(max_length=200, description="A container or a project.")] = "",
    limit: Limit = 50,
) -> list[IncidentJson]:
    """The open ones, and then those that ended in the last days, each newest first."""
    incidents, since = Incidents(web.services), web.services.clock() - timedelta(days)
    found = await incidents.between(since, about=[about] if about else [])
    wanted = [each for each in found if days or each.is_open]
    return list(map(IncidentJson.of, await incidents.whole(wanted[:limit])))


@router.get("/{number}", dependencies=[require(Scope.HOMELAB)])
async def get_incident(web: WebDep, number: Number) -> IncidentJson:
    try:
        return IncidentJson.of(await find_incident(web.services, number))
    except Problem as problem:
        raise HTTPException(404, str(problem)) from None


@router.post("/{number}/acknowledge")
async def acknowledge(web: WebDep, who: Admin, number: Number) -> Answer:
    await get_incident(web, number)
    return await web.run(who, f"/incidents {number} ack")
