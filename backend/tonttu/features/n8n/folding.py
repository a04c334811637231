"""Folds failed runs by workflow, and each workflow's by cause."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.features.n8n.schema import Cause, FailedRun

# Ids, times and counts differ between runs that failed in the same way. An HTTP status does not.
_VARYING = re.compile(r"(?<!\d)(?![1-5]\d\d\b)\d+")


@dataclass(frozen=True)
class Failing:
    runs: Sequence[FailedRun]
    """Of one workflow, the newest first."""
    causes: Sequence[tuple[Cause, int]]
    """Each with the number of runs that it is known to have stopped."""

    @property
    def unread(self) -> int:
        return sum(run.cause is None for run in self.runs)


def folded(runs: Sequence[FailedRun]) -> list[Failing]:
    return [Failing(own, _causes(own)) for own in by_workflow(runs)]


def by_workflow(runs: Sequence[FailedRun]) -> list[list[FailedRun]]:
    groups: defaultdict[str, list[FailedRun]] = defaultdict(list)
    for run in runs:
        groups[run.workflow_id].append(run)
    return list(groups.values())


def _causes(runs: Sequence[FailedRun]) -> list[tuple[Cause, int]]:
    alike: defaultdict[tuple[str, str], list[Cause]] = defaultdict(list)
    for cause in filter(None, (run.cause for run in runs)):
        alike[cause.node, _VARYING.sub("#", cause.reason)].append(cause)
    return [(causes[0], len(causes)) for causes in alike.values()]
