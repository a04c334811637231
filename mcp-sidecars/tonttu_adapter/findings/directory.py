"""Who is next to whom, and who goes by which name or address. Indexed, as a survey asks this of everyone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tonttu_adapter.schema import Attachment, ContainerDetails, ContainerSummary

_BUILT_IN_NETWORKS = ("bridge", "host", "none")
_MOST_IN_ONE_APP = 5

Members = list[ContainerSummary]


class Directory:
    def __init__(
        self, listing: Sequence[ContainerSummary], networks: Mapping[str, Sequence[Attachment]]
    ) -> None:
        self._attachments = networks
        self._by_name = {each.name.lower(): each for each in listing}
        self._by_reference = {key: each for each in listing for key in (each.name, each.id, each.id[:12])}
        self._by_address = {
            attached.address: each for each in reversed(listing) for attached in networks.get(each.name, ())
        }
        self._by_project = defaultdict[str | None, Members](list)
        self._by_network = defaultdict[str, Members](list)
        self._by_alias = defaultdict[str, Members](list)
        for each in (each for each in listing if not each.one_off):
            self._by_project[each.project].append(each)
            for network in self.networks_of(each.name):
                self._by_network[network].append(each)
            for alias in self._aliases(each):
                self._by_alias[alias].append(each)

    def networks_of(self, name: str) -> set[str]:
        """Only networks on which containers can find each other by name."""
        return {each.network for each in self._attachments.get(name, ())}.difference(_BUILT_IN_NETWORKS)

    def shared_networks(self, one: str, other: str) -> set[str]:
        return self.networks_of(one) & self.networks_of(other)

    def attached_to(self, container: ContainerDetails) -> list[str]:
        """Every network that it is on, itself or through the container whose network it lives in."""
        owner = self.network_owner(container) or container
        return sorted(each.network for each in self._attachments.get(owner.name, ()))

    def network_owner(self, container: ContainerDetails) -> ContainerSummary | None:
        """The container whose network it lives in, as apps behind a VPN do."""
        kind, _, owner = container.network_mode.partition(":")
        return self._by_reference.get(owner) if kind == "container" else None

    def holder_of(self, ip_address: str) -> ContainerSummary | None:
        return self._by_address.get(ip_address)

    def rest_of_project(self, container: ContainerSummary) -> Members:
        members = self._by_project[container.project] if container.project else []
        return [each for each in members if each.name != container.name]

    def rest_of_app(self, container: ContainerSummary) -> Members:
        """The same, unless the project is so large that it is likely a collection of apps."""
        rest = self.rest_of_project(container)
        return rest if len(rest) < _MOST_IN_ONE_APP else []

    def neighbours(self, container: ContainerSummary) -> Members:
        """The rest of its Compose project, then whatever else shares a network with it."""
        nearby = {each.name: each for each in self.rest_of_project(container)}
        for network in sorted(self.networks_of(container.name)):
            nearby |= {each.name: each for each in self._by_network[network]}
        nearby.pop(container.name, None)
        return list(nearby.values())

    def going_by(self, host: str, caller: ContainerSummary) -> Members:
        """Whom `caller` may mean by this name. Every project has a "db", so the nearest come first."""
        own = [each for each in (caller, *self.rest_of_project(caller)) if host in self._aliases(each)]
        if own:
            return own
        nearby = [e for e in self._by_alias.get(host, ()) if self.shared_networks(caller.name, e.name)]
        alike = [each for each in nearby if each.project == caller.project]
        return alike or nearby or [*filter(None, [self._by_name.get(host)])]

    def _aliases(self, container: ContainerSummary) -> set[str]:
        given = (alias for each in self._attachments.get(container.name, ()) for alias in each.aliases)
        return {name.lower() for name in (container.name, container.service or container.name, *given)}
