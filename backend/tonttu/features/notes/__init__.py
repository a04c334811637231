"""Facts that the owner asks Tonttu to keep. A model can only propose one."""

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.notes.commands import NoteCommands
from tonttu.features.notes.proposing import PROPOSE_NOTE, Proposing, doubt
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu.tools.registry import LocalTool


def create(services: Services) -> Feature:
    commands, proposing = NoteCommands(services), Proposing(services)
    services.registry.add(LocalTool(PROPOSE_NOTE, proposing.run))
    services.policy.doubts.append(doubt)
    services.policy.handlings[PROPOSE_NOTE.name] = Handling(proposing.describe)
    return Feature(
        commands=[
            Command("remember", "Keep a fact", Scope.ADMIN, commands.remember, "FACT"),
            Command("notes", "The facts that I keep", Scope.HOMELAB, commands.listing, "[WORDS]"),
            Command("forget", "Drop a fact", Scope.ADMIN, commands.forget, "NUMBER | WORDS"),
        ],
        orders=[commands.order],
        looks=[commands.look],
        contexts=[commands.passages],
    )
