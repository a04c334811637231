"""Memory, processes, file handles and hardware."""

from datetime import timedelta

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding, docker
from tonttu_adapter.findings.phase import Phase
from tonttu_adapter.findings.rules.text_rule import Clue, on, rule
from tonttu_adapter.findings.schema import Confidence, EvidenceLine, NextStep
from tonttu_adapter.tools.wording import size

_RECENT = timedelta(hours=1)


def out_of_memory(case: Case) -> Finding | None:
    evidence = case.evidence
    kills = _oom_kills(case)
    # On a running container the flag says only that it happened at some time in this run.
    flagged = case.container.oom_killed and (case.has_died or evidence.run_length < _RECENT)
    if not (kills or flagged):
        return None
    if case.has_died:
        what = f"{case.name} ran out of memory and was killed (OOM)"
    elif flagged or evidence.events_this_run("oom"):
        what = (
            f"A process in {case.name} ran out of memory and was killed (OOM), while the container stayed up"
        )
    else:
        what = f"{case.name} ran out of memory, was killed (OOM) and has been restarted"
    line = EvidenceLine(text="OOMKilled: true", source="engine", container=case.name)
    proof = [kills[-1].model_copy(update={"count": len(kills)}) if kills else line]
    return Finding("out_of_memory", f"{what}: {_memory_limit(case)}.", _more_memory(case), evidence=proof)


def _oom_kills(case: Case) -> list[EvidenceLine]:
    evidence = case.evidence
    if case.phase is Phase.CRASHED or case.container.state == "restarting":
        events = evidence.events_this_run("oom")
    else:
        events = [each for each in evidence.own_events("oom") if evidence.now - each.time < _RECENT]
    text = "The kernel killed a process for lack of memory."
    return [EvidenceLine(text=text, source="engine", container=case.name, time=each.time) for each in events]


def _memory_limit(case: Case) -> str:
    limit = case.container.memory_limit
    return (
        f"its memory limit is {size(limit)}"
        if limit
        else "it has no memory limit, so the host itself ran out"
    )


def _more_memory(case: Case) -> NextStep:
    if case.container.memory_limit:
        return NextStep(text="Raise its memory limit (mem_limit), or make it use less, then recreate it.")
    return docker("See what uses the host's memory.", "stats", "--no-stream")


worker_timeout = rule(
    "worker_timeout",
    r"WORKER TIMEOUT | HARAKIRI | execution timed out | maximum execution time of | time ?limit ?exceeded",
    cause="Workers of {name} take longer than their timeout allows, and are killed before they finish.",
    step="Find what its workers wait for, or raise their timeout.",
)


@on(r"(?-i:\bKilled\b(?! \w))|sent SIGKILL|signal 9\b")
def process_killed(clue: Clue) -> Finding:
    limit = clue.case.container.memory_limit
    if any(pattern.says(worker_timeout.wording) for pattern in clue.case.evidence.log.patterns):
        return worker_timeout.explain(clue)
    reason = f"probably out of memory: its limit is {size(limit)}" if limit else "perhaps for lack of memory"
    cause = f"A process in {clue.name} was killed, {reason}."
    return Finding("process_killed", cause, _more_memory(clue.case), Confidence.MEDIUM)


@on(
    r"""
    can(?:not|'t) (?:fork|start new thread) | fork.{0,20}(?:temporarily unavailable|failed) | pthread_create
    unable to create (?:new )?(?:native )?thread | failed to create new OS thread | spawn\b.*EAGAIN
    BlockingIOError.*temporarily unavailable
    """
)
def process_limit(clue: Clue) -> Finding:
    limit = clue.case.container.pids_limit
    cause = f"{clue.name} cannot start more processes or threads"
    if limit:
        step = NextStep(text="Raise pids_limit, or lower its number of workers, then recreate it.")
        return Finding("process_limit", f"{cause}: it has reached its pids limit of {limit}.", step)
    step = NextStep(text="Check its nproc ulimit, and the host's free memory.")
    return Finding("process_limit", f"{cause}.", step, Confidence.MEDIUM)


RULES = (
    worker_timeout,
    process_killed,
    process_limit,
    rule(
        "heap_exhausted",
        r"""
        OutOfMemory | out of memory | \bMemoryError | allowed memory size of | cannot allocate memory
        """,
        cause="The program in {name} ran out of memory.",
        step="Raise the program's own memory setting, and the container's limit to match.",
    ),
    rule(
        "file_limit",
        r"too many open files|EMFILE|no file descriptors available",
        cause="{name} has too many open files: it has reached its file descriptor limit (ulimit nofile).",
        step="Raise ulimits.nofile, then recreate it. If the count keeps growing, the program leaks them.",
    ),
    rule(
        "watch_limit",
        r"inotify (?:watch|instance)|number of (?:inotify|file watchers)",
        cause="{name} has reached the host's limit on inotify file watches.",
        step="Raise fs.inotify.max_user_watches and max_user_instances on the host.",
    ),
    rule(
        "gpu_lost",
        r"CUDA_ERROR_NO_DEVICE|Failed to initialize NVML|no CUDA-capable device",
        cause="{name} cannot see the GPU. A running container loses it when the host's systemd reloads.",
        step="Restart the container. If that does not help, check its GPU settings and the host's driver.",
        restart_helps=True,
        lasting=True,
    ),
    rule(
        "missing_device",
        r"no VA display found | (?:open|access|find)\b.{0,30}/dev/dri\b(?!.*denied)",
        cause="{name} cannot use the graphics device: {line}",
        step="Pass /dev/dri to the container under `devices`, or switch hardware acceleration off.",
    ),
    rule(
        "missing_capability",
        r"(?:RTNETLINK|iptables|set[gu]id|setgroups|capset|/dev/net/tun).*not permitted",
        cause="{name} lacks a Linux capability that it needs: {line}",
        step="Check cap_add, cap_drop and user against the image's documentation.",
    ),
    rule(
        "cpu_unsupported",
        r"illegal instruction|requires a CPU with|CPU does not support",
        cause="{name} needs a CPU instruction, such as AVX, that this machine or VM does not offer.",
        step="In a VM, set the CPU type to host. Otherwise use an image built for older CPUs.",
    ),
)
