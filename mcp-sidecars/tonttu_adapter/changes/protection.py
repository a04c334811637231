"""What Tonttu never touches, whoever approves."""

import re
import socket

from tonttu_adapter.changes.layout import Layout
from tonttu_adapter.changes.schema import PROTECTED_LABEL, Action
from tonttu_adapter.changes.swarm import swarm_objection
from tonttu_adapter.context import Context
from tonttu_adapter.docker.inventory import is_switched_on
from tonttu_adapter.schema import ContainerSummary

STACK_LABEL = "tonttu.own-stack"
DNS_PORT = 53
_DNS_IMAGE = re.compile(
    r"(?:^|[/_-])(?:pi-?hole|adguard-?home|unbound|blocky|technitium|coredns|dnsmasq|bind9?|dnscrypt-proxy|"
    r"pdns-(?:recursor|auth)|dnsdist|knot-resolver|smartdns|mosdns)(?:$|[/:@_-])"
)
_BESIDE_A_DNS_SERVER = re.compile(r"exporter|sync")


async def objection(context: Context, layout: Layout, action: Action, container: ContainerSummary) -> str:
    """A sentence on why this must not be done, or nothing."""
    if container.swarm_service:
        return swarm_objection(container, action)
    if reason := await _reason(context, layout, action, container):
        return f"{container.name} {reason}, so I never {action} it."
    for sharer in layout.sharers(container) if action is not Action.START else ():
        if reason := await _reason(context, layout, action, sharer):
            return f"To {action} {container.name} would cut the network of {sharer.name}, which {reason}."
    return ""


async def _reason(context: Context, layout: Layout, action: Action, container: ContainerSummary) -> str:
    if _is_own(context, layout, container):
        return "is part of Tonttu's own stack"
    if is_switched_on(layout.label(container, PROTECTED_LABEL, "false")):
        return f"is protected by the label {PROTECTED_LABEL}"
    if container.covering_mark(context.protected):
        return "is protected with /protect"
    # Starting a DNS server that is dead can only bring the home's names back.
    if action is not Action.START and await _serves_dns(context, container):
        return "is the home's DNS server"
    return ""


def _is_own(context: Context, layout: Layout, container: ContainerSummary) -> bool:
    """Unless it is given another, a container's host name is the start of its id."""
    here = socket.gethostname() if context.settings.contained else None
    ours = [
        each
        for each in layout.containers
        if layout.label(each, STACK_LABEL) or each.id[:12] == here or "tonttu" in (each.name, each.project)
    ]
    return any(each == container or (each.project and each.project == container.project) for each in ours)


async def _serves_dns(context: Context, container: ContainerSummary) -> bool:
    """On the host's network or a macvlan nothing is published, so a port that is only exposed counts."""
    raw = await context.engine.get(f"/containers/{container.id}/json")
    image, bindings = raw["Config"]["Image"].lower(), raw["HostConfig"].get("PortBindings") or {}
    inner = [spec.partition("/")[0] for spec in (*(raw["Config"].get("ExposedPorts") or ()), *bindings)]
    outer = [each.get("HostPort") for bound in bindings.values() for each in bound or ()]
    is_known = bool(_DNS_IMAGE.search(image)) and not _BESIDE_A_DNS_SERVER.search(image)
    return is_known or str(DNS_PORT) in (*inner, *outer)
