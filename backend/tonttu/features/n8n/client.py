"""Asks one n8n, through the gate, sparing its allowance of 100 requests in 5 minutes."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from tonttu.core.audit import Outcome
from tonttu.core.errors import Problem
from tonttu.core.gate import Caller, ToolResult
from tonttu.core.tool import Json, ToolCall
from tonttu.features.composed import M, data_of
from tonttu.features.n8n.folding import by_workflow
from tonttu.features.n8n.schema import Cause, FailedRun, Workflow
from tonttu.tools.connection import Connection
from tonttu.tools.presets.n8n import CAUSE, RUNS, WORKFLOWS
from tonttu.tools.presets.preset import PresetTool
from tonttu_adapter.schema import Model
from tonttu_adapter.times import Period

PAGE = 200
MOST_PAGES = 5
MOST_CAUSES = 15
_REMEMBERED_CAUSES = 1000
_RATE_LIMITED = "n8n turns down further requests: wait 5 minutes, or raise its N8N_MCP_SERVER_RATE_LIMIT."

KnownCauses = MutableMapping[tuple[str, str], Cause]
"""By workflow and run. Why a run failed never changes."""


class _Workflows(Model):
    rows: list[Workflow]
    total: int


class _Runs(Model):
    rows: list[FailedRun]
    cursor: list[int]


@dataclass(frozen=True)
class N8n:
    server: Connection
    caller: Caller
    known: KnownCauses
    gaps: list[str] = field(default_factory=list)

    async def workflows(self) -> list[Workflow]:
        """The list has no pages, so a long one is read from both ends."""
        found: dict[str, Workflow] = {}
        for order in ("updatedAt:desc", "updatedAt:asc"):
            page = await self._read(WORKFLOWS, {"limit": PAGE, "sortBy": order}, _Workflows)
            found |= {workflow.id: workflow for workflow in page.rows}
            if len(found) >= page.total:
                break
        else:
            self.gaps.append(f"n8n lists only {len(found):,} of its {page.total:,} workflows.")
        return sorted(found.values(), key=lambda workflow: workflow.name.casefold())

    async def failed_runs(
        self, period: Period, workflows: Sequence[Workflow], only_these: bool
    ) -> list[FailedRun]:
        """The newest first, with the causes of a fair sample."""
        names = {workflow.id: workflow.name for workflow in workflows}
        runs = await self._list(period, workflows[0].id if only_these and len(workflows) == 1 else None)
        runs = [run for run in runs if run.workflow_id in names or not only_these]
        await self._learn_causes(_sample(runs))
        return [
            run.model_copy(
                update={
                    "workflow": names.get(run.workflow_id, run.workflow_id),
                    "cause": self.known.get((run.workflow_id, run.id)),
                }
            )
            for run in runs
        ]

    async def _list(self, period: Period, workflow_id: str | None) -> list[FailedRun]:
        query = {
            "status": ["error", "crashed"],
            "limit": PAGE,
            "startedAfter": period.start.isoformat(),
            "startedBefore": period.end and period.end.isoformat(),
            "workflowId": workflow_id,
        }
        runs: list[FailedRun] = []
        for _ in range(MOST_PAGES):
            page = await self._read(RUNS, {key: value for key, value in query.items() if value}, _Runs)
            runs += page.rows
            if not page.cursor:
                return runs
            query["cursor"] = bytes(page.cursor).decode()
        self.gaps.append(f"Only the newest {len(runs):,} failed runs were counted: ask about a shorter time.")
        return runs

    async def _learn_causes(self, runs: Sequence[FailedRun]) -> None:
        """One at a time, since an execution can be of any size."""
        for run in runs:
            if (run.workflow_id, run.id) in self.known:
                continue
            which = {"workflowId": run.workflow_id, "executionId": run.id}
            result = await self._call(CAUSE, {**which, "includeData": True, "nodeNames": []})
            if result.ok:
                self.known[run.workflow_id, run.id] = data_of(result, Cause)
                continue
            self.gaps.append(f"Run {run.id} could not be read. {_explained(result)}")
            if _is_rate_limit(result) or result.record.outcome is Outcome.TIMEOUT or not self.server.is_up:
                break
        for oldest in list(self.known)[:-_REMEMBERED_CAUSES]:
            del self.known[oldest]

    async def _read(self, tool: PresetTool, arguments: Json, shape: type[M]) -> M:
        result = await self._call(tool, arguments)
        if not result.ok:
            raise Problem(_explained(result))
        return data_of(result, shape)

    async def _call(self, tool: PresetTool, arguments: Json) -> ToolResult:
        name = self.server.name_of(tool.name)
        if self.server.is_up and name not in self.server.tools:
            raise Problem(f"This n8n has no {tool.name}: Tonttu needs n8n 2.41 or newer.")
        return await self.caller.call(ToolCall(name, arguments))


def _is_rate_limit(failure: ToolResult) -> bool:
    return "HTTP 429" in failure.text


def _explained(failure: ToolResult) -> str:
    return _RATE_LIMITED if _is_rate_limit(failure) else failure.text


def _sample(runs: Sequence[FailedRun]) -> list[FailedRun]:
    """Every workflow's newest run before any one's second, so that a noisy workflow hides no other."""
    return [run for turn in zip_longest(*by_workflow(runs)) for run in turn if run][:MOST_CAUSES]
