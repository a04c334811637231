"""Look first, then talk: works out what a question is about, and shows the evidence at once."""

from functools import partial

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.diagnosis.why import problems, why
from tonttu.features.homelab.hosted import hosted, no_name
from tonttu.services import Services


def create(services: Services) -> Feature:
    return Feature(
        commands=[
            hosted(
                services,
                Command(
                    "problems",
                    "Everything that is wrong, by cause",
                    Scope.HOMELAB,
                    partial(problems, services),
                ),
                no_name,
            ),
            hosted(
                services,
                Command(
                    "why", "Why a container or project is down", Scope.HOMELAB, partial(why, services), "NAME"
                ),
            ),
        ],
    )
