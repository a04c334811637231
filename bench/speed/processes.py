"""Tonttu as a process of its own, among fakes of Telegram, Docker and an Ollama that answers at once."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bench.speed.figure import Figure, bare_ms, median_ms, scaled
from bench.speed.fleet import Fleet, quiet
from tests.support.fake_docker import FakeDocker
from tests.support.fake_ollama import MODEL, FakeOllama, says
from tests.support.fake_telegram import OWNER, TOKEN, FakeTelegram
from tests.support.ports import free_port
from tonttu.core.errors import Problem

TONTTU = (sys.executable, "-m", "tonttu")
SERVICE = (*TONTTU, "run")
RELAY = (sys.executable, str(Path(__file__).with_name("relay.py")))
RELAY_IS = "a bare aiogram relay"
MODEL_SAYS = "All is well."
APPS = quiet(f"app{number}" for number in range(20))
MIB = 1 << 20


@dataclass(frozen=True)
class Bot:
    process: psutil.Process
    telegram: FakeTelegram
    environment: Mapping[str, str]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.environment['TONTTU_HTTP_PORT']}"

    async def login_code(self) -> str:
        code: str = re.findall(r"http\S+?([\w-]+)(?!\S)", (await self.telegram.ask("/panel")).text)[0]
        return code

    async def settled(self, seconds: float = 3) -> None:
        """Waits until nothing has been sent for this long."""
        count = None
        while count != (count := len(self.telegram.messages)):  # noqa: ASYNC110
            await asyncio.sleep(seconds)

    async def turn(self) -> None:
        reply = await self.telegram.ask("hello, how are you?")
        if MODEL_SAYS not in reply.text:
            raise Problem(f"The bot did not pass on the model's words, but said: {reply.text}")

    def memory(self) -> float:
        return self._over_its_tree(lambda process: process.memory_info().rss) / MIB

    def cpu_seconds(self) -> float:
        """With that of the children that have ended."""
        return self._over_its_tree(lambda process: sum(process.cpu_times()[:4]))

    def _over_its_tree(self, measure: Callable[[psutil.Process], float]) -> float:
        total = measure(self.process)
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += measure(child)
        return total


async def telegram(scale: float) -> list[Figure]:
    async def reply_ms(command: Sequence[str]) -> float:
        async with running_bot(command) as bot:
            return await median_ms(bot.turn, scaled(30, scale), pause=0.2)

    what = "Telegram update to reply, instant model"
    return [Figure(what, await reply_ms(SERVICE), await reply_ms(RELAY), RELAY_IS, 60)]


async def cold_start(scale: float) -> list[Figure]:
    with _among_fakes() as environment:
        _run((*TONTTU, "workspace", "init"), environment)

        async def run_ms(*command: str) -> float:
            return await bare_ms(partial(_run, command, environment), scale)

        listing = "import docker; docker.from_env().api.containers(all=True)"
        status, bare_status = (
            await run_ms(*TONTTU, "ask", "/status"),
            await run_ms(sys.executable, "-c", listing),
        )
        usage, bare_usage = await run_ms(*TONTTU, "--help"), await run_ms(sys.executable, "-c", "pass")
    return [
        Figure(
            "cold `tonttu ask /status`, fake engine", status, bare_status, "Python, one Docker call", 1400
        ),
        Figure("cold `tonttu --help`", usage, bare_usage, "Python alone", 300),
    ]


def _run(command: Sequence[str], environment: dict[str, str]) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Problem(f"`{' '.join(command)}` failed: {done.stderr or done.stdout}")


@contextmanager
def _among_fakes(containers: Fleet = APPS) -> Iterator[dict[str, str]]:
    """The environment for a process that is to reach nothing real, with actions and the web switched on."""
    port = free_port()
    with FakeDocker() as engine, FakeOllama() as ollama, TemporaryDirectory(prefix="tonttu-bench-") as folder:
        ollama.default = says(MODEL_SAYS)
        for name, fields in containers.items():
            engine.add(name, **fields)
        yield {
            name: value for name, value in os.environ.items() if not name.startswith(("TONTTU_", "DOCKER_"))
        } | {
            "DOCKER_HOST": engine.url,
            "TONTTU_OLLAMA_URL": ollama.url,
            "TONTTU_MODEL": MODEL,
            "TONTTU_DATA_DIR": folder,
            "TONTTU_CONFIG_DIR": folder,
            "TONTTU_LOG_LEVEL": "warning",
            "TONTTU_ACTIONS": "ask",
            "TONTTU_HTTP_PORT": str(port),
        }


@asynccontextmanager
async def running_bot(
    command: Sequence[str],
    *,
    real_docker: bool = False,
    containers: Fleet = APPS,
    settings: Mapping[str, str] | None = None,
    prepare: Callable[[Path], None] | None = None,
) -> AsyncIterator[Bot]:
    with _among_fakes(containers) as environment:
        environment |= settings or {}
        if real_docker:
            del environment["DOCKER_HOST"]
            environment |= {name: value for name, value in os.environ.items() if name.startswith("DOCKER_")}
        if prepare:
            await asyncio.to_thread(prepare, Path(environment["TONTTU_DATA_DIR"]) / "tonttu.db")
        await asyncio.to_thread(_run, (*TONTTU, "workspace", "init"), environment)
        async with FakeTelegram() as fake:
            environment["TONTTU_TELEGRAM_API_URL"] = fake.url
            environment["TONTTU_TELEGRAM_TOKEN"] = TOKEN
            environment["TONTTU_OWNER_IDS"] = str(OWNER)
            process = await asyncio.create_subprocess_exec(*command, env=environment)
            try:
                await fake.until(lambda: fake.called("getUpdates"), timeout=120)
                yield Bot(psutil.Process(process.pid), fake, environment)
            except TimeoutError:
                raise Problem(f"`{' '.join(command)}` did not answer: its log is above.") from None
            finally:
                if process.returncode is None:
                    process.terminate()
                await process.wait()
