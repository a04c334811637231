"""One container's page in /ps."""

from tonttu.core.reply import Button, Heading, Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import fetch
from tonttu.features.homelab.containers import signed
from tonttu_adapter.schema import ContainerDetails
from tonttu_adapter.tools.wording import mounted, published, size, some, told_status

_MOST_LISTED = 6
_LONGEST_QUOTE = 300


async def details(turn: Turn, name: str) -> Reply:
    container = await fetch(turn, "inspect_container", ContainerDetails, {"name": name})
    facts = _state(container) | _settings(container)
    lines = [f"{label}: {value}" for label, value in facts.items() if value]
    actions = [Button("Logs", f"/logs {container.name}", in_place=True)]
    if container.condition != "running":
        actions.append(Button("Why?", f"/why {container.name}"))
    back = (
        Button(f"‹ {container.project}", f"/ps project:{container.project}", in_place=True)
        if container.project
        else Button("‹ All projects", "/ps", in_place=True)
    )
    return Reply([Heading(signed(container)), Text("\n".join(lines))], [actions, [back]])


def _state(container: ContainerDetails) -> dict[str, str | None]:
    probes = container.health_check.probes if container.health_check else []
    failing = probes[-1] if probes and probes[-1].exit_code else None
    return {
        "State": told_status(container),
        "Start error": clip(container.error, _LONGEST_QUOTE),
        "Out of memory": "a process was killed" if container.oom_killed else None,
        "Failed health check": (
            clip(failing.output.strip(), _LONGEST_QUOTE) or f"exit code {failing.exit_code}"
            if failing
            else None
        ),
        "Restarts": f"{container.restart_count} (policy: {container.restart_policy})",
    }


def _settings(container: ContainerDetails) -> dict[str, str | None]:
    networks = [f"{each.network} {each.address}".strip() for each in container.networks]
    return {
        "Image": container.image,
        "Service": f"{container.project}/{container.service}" if container.service else None,
        "Ports": some([published(port) for port in container.ports], _MOST_LISTED),
        "Hosts": some(container.hosts, _MOST_LISTED),
        "Depends on": some(container.depends_on, _MOST_LISTED),
        "Networks": some(networks, _MOST_LISTED) or container.network_mode,
        "Mounts": some([mounted(mount) for mount in container.mounts], _MOST_LISTED),
        "Memory limit": size(container.memory_limit) if container.memory_limit else None,
        "CPU limit": f"{container.cpu_limit:g}" if container.cpu_limit else None,
        "User": container.user,
        "Privileged": "yes" if container.privileged else None,
    }
