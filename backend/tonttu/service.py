"""The long-running service: channels and workers, for the one process that holds the lock."""

import asyncio
import fcntl
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import structlog

from tonttu.app import App
from tonttu.core.errors import Problem
from tonttu.core.feature import Worker
from tonttu.core.install import ADD_BOT, shell_command
from tonttu.core.loading import loading
from tonttu.health import BEAT_SECONDS, alive, record_health
from tonttu.heap import give_back_free_memory, share_one_heap
from tonttu.lean_imports import import_aiogram
from tonttu.store.occupancy import SteppedAside, stop_for_restore, try_lock

RETRY_SECONDS = 15

log = structlog.get_logger()


async def serve(app: App, listener: socket.socket | None = None) -> None:
    """Runs until SIGTERM or SIGINT. Given a socket, it serves the web there and opens none itself."""
    share_one_heap()
    data_dir = app.services.settings.data_dir
    stop = asyncio.Event()
    with _service_lock(data_dir), alive(data_dir), ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        workers = [*_web_workers(app, listener, stack), *_workers(app)]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(_keep_running(worker)) for worker in workers]
            log.info("Tonttu is running", data=str(data_dir))
            restore = group.create_task(stop_for_restore(data_dir, stop))
            await stop.wait()
            for task in [*tasks, restore]:
                task.cancel()
    if not restore.cancelled():
        raise SteppedAside


def _web_workers(app: App, listener: socket.socket | None, stack: ExitStack) -> list[Worker]:
    settings = app.services.settings
    if not settings.http_port:
        return []
    with loading():
        from tonttu.channels.web.server import WebChannel, listen

        listener = listener or stack.enter_context(listen(settings.http_bind, settings.http_port))
        channel = WebChannel(app.services, app.assistant, listener)
    log.info(f"The panel is at {settings.web_url}. {shell_command('panel')} gives a link that logs you in.")
    return [channel.run]


def _workers(app: App) -> list[Worker]:
    settings = app.services.settings
    workers = [*app.workers, app.assistant.questions.warm_up, give_back_free_memory]
    if not settings.telegram_token:
        log.info(f"No Telegram token is set, so only the terminal is served. {ADD_BOT} adds one.")
        return [*workers, partial(_beat, settings.data_dir, lambda: None)]
    with loading():
        import_aiogram()
        from tonttu.channels.telegram.channel import TelegramChannel

    telegram = TelegramChannel(app.services, app.assistant)
    return [*workers, telegram.run, partial(_beat, settings.data_dir, telegram.problem)]


async def _keep_running(worker: Worker) -> None:
    """Starts the worker again until it returns. A trouble that lasts is logged once."""
    last_trouble = None
    while True:
        try:
            return await worker()
        except Exception as failure:
            error = _cause_of(failure)
            if repr(error) != last_trouble:
                log.warning(str(error) or "A worker failed", exc_info=not isinstance(error, Problem))
            last_trouble = repr(error)
        await asyncio.sleep(RETRY_SECONDS)


def _cause_of(error: Exception) -> Exception:
    """A task group wraps what went wrong. It is unwrapped only if it hides no mistake of our own."""
    if isinstance(error, ExceptionGroup) and not error.split(Problem)[1]:
        return _cause_of(error.exceptions[0])
    return error


async def _beat(data_dir: Path, current_problem: Callable[[], str | None]) -> None:
    while True:
        problem = current_problem()
        with suppress(OSError):  # A full disk shows as a pulse that has stopped.
            record_health(data_dir, problem)
        await asyncio.sleep(1 if problem else BEAT_SECONDS)


@contextmanager
def _service_lock(data_dir: Path) -> Iterator[None]:
    with (data_dir / "service.lock").open("w") as lock:
        if not try_lock(lock, fcntl.LOCK_EX):
            raise Problem(f"Tonttu is already running on {data_dir}: use `tonttu ask` or `tonttu chat`.")
        yield
