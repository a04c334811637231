"""/stacks, and the questions that it answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.reply import Code, Reply
from tonttu.core.tool import Json, Tool, ToolCall
from tonttu.core.turn import Turn
from tonttu.features.composed import data_of, is_within, required_servers
from tonttu.features.portainer.schema import Stacks
from tonttu.features.portainer.tools import ENVIRONMENTS, LOGS, STACKS
from tonttu.features.portainer.wording import card
from tonttu.features.reading.words import Meaning, Word, is_simple, meanings_in, read_words
from tonttu.tools.presets.portainer import PORTAINER
from tonttu.tools.registry import Registry

_ASKS_FOR_MORE = {Meaning.LOGS, Meaning.MEMORY, Meaning.CPU, Meaning.DISK, Meaning.IMAGES, Meaning.VOLUMES}


@dataclass(frozen=True)
class StacksCommand:
    registry: Registry

    async def run(self, turn: Turn, arguments: str) -> Reply:
        await required_servers(self.registry, PORTAINER, "Portainer")
        match arguments.split(maxsplit=2):
            case [word] if word.lower() == "environments":
                return await _shown(turn, ENVIRONMENTS, {})
            case [word, name, *where] if word.lower() == "logs":
                return await _shown(turn, LOGS, {"name": name, "environment": "".join(where).strip()})
        named = {"stack": arguments.strip()} if arguments.strip() else {}
        return card(data_of(await turn.call(ToolCall(STACKS.name, named)), Stacks))

    async def look(self, turn: Turn, _: Sequence[Exchange]) -> Briefing | None:
        words = read_words(turn.message.text)
        meant = meanings_in(words)
        if meant & _ASKS_FOR_MORE or not await self._is_asked(words):
            return None
        wants_hosts = Meaning.ENVIRONMENTS in meant and not any(map(_is_stacks, words))
        try:
            reply = await self.run(turn, "environments" if wants_hosts else "")
        except Problem as problem:
            return Briefing(str(problem), Reply.failure(str(problem)), is_brief=True)
        return Briefing(turn.results[-1].text, reply, is_simple(words))

    async def _is_asked(self, words: Sequence[Word]) -> bool:
        """A diagnosis is the better answer about Portainer's own container, or about "the media stack"."""
        if any(word.text.startswith("portainer") for word in words):
            is_topic = any(map(_is_stacks, words)) or Meaning.ENVIRONMENTS in meanings_in(words)
            # One who tells how an app looks in Portainer asks about the app.
            if any(not (word.meanings or word.text.startswith("portainer")) for word in words):
                return is_topic and bool(await self.registry.servers_of(PORTAINER))
            return is_topic or (
                is_within(words, "portainer") and Meaning.CONTAINERS not in meanings_in(words)
            )
        is_about_all = any(word.text == "stacks" for word in words) and all(word.meanings for word in words)
        return is_about_all and bool(await self.registry.servers_of(PORTAINER))


def _is_stacks(word: Word) -> bool:
    return Meaning.STACKS in word.meanings or word.text.startswith("portainer-stack")


async def _shown(turn: Turn, tool: Tool, arguments: Json) -> Reply:
    result = await turn.call(ToolCall(tool.name, arguments))
    return Reply([Code(result.text)]) if result.ok else Reply.failure(result.text)
