"""An app can be well and still not load, when the fault is in the proxy before it."""

from dataclasses import replace

from tonttu_adapter.findings import addresses
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.inquiry import Inquiry
from tonttu_adapter.findings.links import is_traefik, links_of
from tonttu_adapter.findings.phase import Phase
from tonttu_adapter.findings.rules.connections import no_shared_network
from tonttu_adapter.findings.rules.web import UPLOAD_LIMIT
from tonttu_adapter.findings.schema import NextStep


def trouble_in_front(inquiry: Inquiry, app: Case) -> Finding | None:
    if app.phase is not Phase.UP:
        return None
    # Only its callers' errors can show that an app listens where they cannot reach it.
    if theirs := next(iter(inquiry.casualties(app.name).values()), None):
        return replace(theirs, path=(), lead="")
    proxies = inquiry.proxies_before(app.name)
    # A spare or retired proxy says nothing while another one that fronts the app is up.
    fronts = [proxy for proxy in proxies if _fronts(proxy, app)]
    is_served = any(proxy.is_serving or proxy.phase is Phase.UNHEALTHY for proxy in fronts)
    for proxy in proxies:
        theirs = inquiry.finding(proxy.name)
        is_in_the_way = theirs and proxy in fronts and (not is_served or theirs.kind == UPLOAD_LIMIT)
        if theirs and (theirs.unreachable == app.name or is_in_the_way):
            return _through(proxy, app, theirs)
    routers = [proxy for proxy in fronts if proxy.evidence.is_running and _routes_by_label(proxy, app)]
    return _bad_route(routers, app) if routers else None


def _through(proxy: Case, app: Case, theirs: Finding) -> Finding:
    lead = f"{app.name} itself is running, but it is reached through {proxy.name}"
    return replace(theirs.seen_from(app.name, proxy.name), lead=lead)


def _fronts(proxy: Case, app: Case) -> bool:
    if _routes_by_label(proxy, app):
        return True
    return any(link.target and link.target.name == app.name for link in links_of(proxy))


def _routes_by_label(proxy: Case, app: Case) -> bool:
    labels = app.container.labels
    is_routed = bool(app.container.hosts) and any(name.startswith("traefik.") for name in labels)
    return is_routed and labels.get("traefik.enable") != "false" and is_traefik(proxy.container)


def _bad_route(routers: list[Case], app: Case) -> Finding | None:
    """Traefik logs a failed route only at debug level, so the labels have to tell."""
    if not any(_can_reach(router, app) for router in routers):
        return _through(routers[0], app, no_shared_network(routers[0], app.evidence))
    routed = {v for k, v in app.container.labels.items() if k.endswith(".loadbalancer.server.port")}
    served = {str(address.port) for address in addresses.listening(app.evidence) if address.port}
    if len(routed) != 1 or len(served) != 1 or routed == served:
        return None
    cause = f"The Traefik label of {app.name} names port {min(routed)}, but it listens on port {min(served)}."
    step = NextStep(text="Correct the label loadbalancer.server.port, then recreate the container.")
    return Finding("wrong_port", cause, step)


def _can_reach(router: Case, app: Case) -> bool:
    ours, theirs = (set(case.directory.attached_to(case.container)) for case in (router, app))
    return bool(ours & theirs) or "host" in ours | theirs
