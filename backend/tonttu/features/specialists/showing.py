"""`/specialists`: who there is, and all about one."""

from dataclasses import replace

from tonttu.core.errors import Problem
from tonttu.core.reply import Block, Button, Heading, Note, Reply, Text
from tonttu.core.text import clip
from tonttu.features.homelab.layout import button_rows
from tonttu.features.specialists.dispatching import tools_of
from tonttu.services import Services
from tonttu.workspace.folder import HOW_TO_START
from tonttu.workspace.model import Specialist
from tonttu_adapter.tools.wording import some

_MOST_NAMES = 30
_MOST_TOPICS = 6
_SUMMARY_CHARS = 200


async def show_specialists(services: Services, name: str) -> Reply:
    workspace = await services.workspace.current()
    names = [each.name for each in workspace.specialists]
    mistakes = [
        Text(each, "Mistake:") for each in workspace.mistakes if each.lower().startswith("specialists/")
    ]
    if name := name.strip():
        if not (specialist := workspace.specialist(name)):
            raise Problem(f"No specialist is called {clip(name, 40)}. There is: {some(names, _MOST_NAMES)}.")
        return Reply([*await _described(services, specialist), *mistakes])
    summaries = [Text(_summary(each), f"{each.name}:") for each in workspace.specialists]
    picked = (
        "One is picked by a question's subject and their skills."
        if services.workspace.exists
        else HOW_TO_START
    )
    note = Note(f"To ask one yourself, start with its name: “@security what is exposed?” {picked}")
    buttons = [Button(name, f"/specialists {name}") for name in names[:_MOST_NAMES]]
    return Reply([Heading("Specialists"), *summaries, *mistakes, note], button_rows(buttons))


def _summary(specialist: Specialist) -> str:
    if specialist.summary:
        return clip(specialist.summary, _SUMMARY_CHARS)
    if topics := [*specialist.subjects, *specialist.skills, *filter(None, [specialist.serves])]:
        return f"Questions about {some(topics, _MOST_TOPICS)}."
    return "Only the questions that start with its name."


async def _described(services: Services, specialist: Specialist) -> list[Block]:
    tools = [tool.name for tool in await tools_of(services, specialist)]
    absent = [
        each for each in specialist.tools if not any(map(replace(specialist, tools=[each]).has_tool, tools))
    ]
    lists = {
        "Subjects:": [*specialist.subjects, *([f"all of {specialist.serves}/"] if specialist.serves else [])],
        "Skills:": specialist.skills,
        "Tools:": tools or ["none"],
        "Listed, but not to be had (see /tools):": absent,
        "Knowledge:": specialist.knowledge,
    }
    return [
        Heading(specialist.name),
        Text(_summary(specialist)),
        Text(specialist.role, "The model is told:"),
        *(Text(some(names, _MOST_NAMES), label) for label, names in lists.items() if names),
        Note(f"To change it, edit specialists/{specialist.name}.yaml in the workspace."),
    ]
