"""Bodies, floods and old logins for the HTTP API and the widget."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial

from bench.limits.bed import until
from bench.limits.home import OWNER
from bench.limits.listener import Listener, listening
from bench.limits.trial import Attempt, Kind, Trial, filled, nested
from tonttu.channels.web.guard import BURST, PER_SECOND
from tonttu.channels.web.widget.lobby import MESSAGES_AT_ONCE
from tonttu.core.command import Command
from tonttu.core.principal import Scope
from tonttu.core.reply import Reply
from tonttu.features.access.logins import Logins
from tonttu.features.webhooks.formats import MOST_ALERTS

_PATHS = ("/api/ask", "/api/mcp", "/api/webhooks/alertmanager", "/api/webhooks/uptime-kuma")
_ALERT = '{"alerts": [{"status": "firing", "startsAt": "9999-12-31T23:59:59-23:00", "labels": {"target": "'
_CALL = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"diagnose","arguments":{"name":'
_SITE = "https://films.invalid"


def _bodies(size: int) -> list[str]:
    return [
        nested(size, "[", "]"),
        nested(size, "[", "]", _CALL, "}}}"),
        filled(size, "9", '{"text": ', "}"),
        filled(size, "a.", _ALERT, '"}}]}'),
        filled(size, " ", '{"msg": "', '"}'),
    ]


def _alerts(count: int) -> list[str]:
    alerts = [{"status": "firing", "labels": {"alertname": f"Down{number}"}} for number in range(count)]
    return [json.dumps({"alerts": alerts})]


async def _post(bodies: Callable[[int], list[str]], web: Listener, size: int) -> str:
    return "\n".join([await web.send("POST", path, body) for body in bodies(size) for path in _PATHS])


async def _document(web: Listener, size: int) -> str:
    return await web.send("PUT", "/api/knowledge/base/documents/a.txt", " " * size)


async def _open_alerts(web: Listener, size: int) -> str:
    alerts = json.loads(_alerts(size)[0])["alerts"]
    batches = [json.dumps({"alerts": alerts[at : at + MOST_ALERTS]}) for at in range(0, size, MOST_ALERTS)]
    return await web.home.bed.in_turn(len(batches), lambda at: web.send("POST", _PATHS[2], batches[at]))


def _each(step: Callable[[Listener, int], Awaitable[str]]) -> Attempt:
    return listening(lambda web, size: web.home.bed.in_turn(size, partial(step, web)))


async def _request(web: Listener, _: int) -> str:
    return await web.send("GET", "/api/knowledge")


async def _after_a_burst(web: Listener, number: int) -> str:
    if not number:
        await web.home.bed.in_turn(BURST, partial(_request, web))
        web.home.clock.move(seconds=1)
    return await _request(web, number)


async def _guess(web: Listener, number: int) -> str:
    return await web.send("GET", "/api/knowledge", headers={"Authorization": f"Bearer wrong{number}"})


async def _left_waiting(request: Awaitable[str], is_waiting: Callable[[], bool]) -> str:
    answer = asyncio.ensure_future(request)
    await until(lambda: answer.done() or is_waiting())
    return answer.result() if answer.done() else "It waits."


async def _turns(web: Listener, size: int) -> str:
    began = []

    async def wait(turn: object, _: str) -> Reply:
        began.append(turn)
        return await asyncio.Future[Reply]()

    async def step(number: int) -> str:
        body = json.dumps({"text": "/wait"})
        return await _left_waiting(web.send("POST", "/api/ask", body), lambda: len(began) > number)

    web.home.services.commands.add([Command("wait", "Waits", Scope.CHAT, wait)])
    return await web.home.bed.in_turn(size, step)


async def _held_open(path: str, web: Listener, size: int) -> str:
    url, held = web.client.base_url, []
    head = f"GET {path} HTTP/1.1\r\nHost: {url.host}\r\nAuthorization: {web.key['Authorization']}\r\n\r\n"

    async def step(number: int) -> str:
        web.home.clock.move(seconds=1)
        reader, writer = await asyncio.open_connection(url.host, url.port)
        held.append(writer)
        writer.write(head.encode())
        status = (await reader.readline()).decode()
        writer.write(b"G")  # An idle connection would be closed.
        return status

    try:
        return await web.home.bed.in_turn(size, step)
    finally:
        for writer in held:
            writer.close()


async def _logging_in(web: Listener, link_seconds: int, session_seconds: int) -> str:
    code = await Logins(web.home.services.database, web.home.clock).issue_code(OWNER.principal)
    web.home.clock.move(seconds=link_seconds)
    await web.send("POST", "/api/login", json.dumps({"code": code}), {})
    web.home.clock.move(seconds=session_seconds)
    return await web.send("GET", "/api/knowledge", headers={})


async def _visitor(web: Listener, number: int, address: int) -> dict[str, str]:
    if not number:
        await web.home.ask(f"/widget allow {_SITE}")
    return {"Origin": _SITE, "Tonttu-Visitor": f"{number:032}", "X-Forwarded-For": f"192.0.2.{address}"}


async def _widget_message(web: Listener, number: int) -> str:
    body = json.dumps({"id": "1", "text": "the film stutters"})
    return await web.send("POST", "/widget/messages", body, await _visitor(web, number, 1))


async def _widget_message_later(web: Listener, seconds: int) -> str:
    await web.home.bed.in_turn(MESSAGES_AT_ONCE, partial(_widget_message, web))
    web.home.clock.move(seconds=seconds)
    return await _widget_message(web, MESSAGES_AT_ONCE)


async def _widget_page(addresses: int, web: Listener, number: int) -> str:
    request = web.send("GET", "/widget/messages?seen=0", "", await _visitor(web, number, number % addresses))
    return await _left_waiting(request, lambda: len(web.channel.web.lobby.waiting) > number)


_count = partial(Trial, kind=Kind.COUNT)
_GUARD, _LOBBY = "channels/web/guard", "channels/web/widget/lobby"
TRIALS = [
    Trial("HTTP: a body", f"{_GUARD}.MAX_BODY_BYTES", listening(partial(_post, _bodies)), "larger than"),
    Trial(
        "HTTP: a document",
        "features/knowledge/formats/__init__.MAX_BYTES",
        listening(_document),
        "^413",
        Kind.EDGE,
    ),
    Trial(
        "HTTP: alerts",
        "features/webhooks/formats.MOST_ALERTS",
        listening(partial(_post, _alerts)),
        f"at most {MOST_ALERTS}",
    ),
    _count(
        "HTTP: open alerts",
        "features/webhooks/receiving.MOST_OPEN",
        listening(_open_alerts),
        "400 .*would be open",
    ),
    _count("HTTP: a burst", f"{_GUARD}.BURST", _each(_request), "429 "),
    _count("HTTP: requests a second", f"{_GUARD}.PER_SECOND", _each(_after_a_burst), "429 "),
    _count("HTTP: wrong keys", BURST // PER_SECOND, _each(_guess), "429 "),
    _count("HTTP: messages at once", "channels/web/turns.MOST_AT_ONCE", listening(_turns), "429 "),
    _count(
        "HTTP: event streams",
        "channels/web/hub.MOST_STREAMS",
        listening(partial(_held_open, "/api/events")),
        " 429 ",
    ),
    _count(
        "HTTP: connections",
        "channels/web/server.MOST_CONNECTIONS",
        listening(partial(_held_open, "/healthz")),
        " 503 ",
    ),
    Trial(
        "HTTP: a login link",
        "features/access/logins.LINK_MINUTES",
        listening(lambda web, seconds: _logging_in(web, seconds, 0)),
        "^401",
        Kind.ROUGH,
    ),
    Trial(
        "HTTP: a session",
        "features/access/logins.SESSION_LIFETIME",
        listening(lambda web, seconds: _logging_in(web, 0, seconds)),
        "^401",
        Kind.ROUGH,
    ),
    _count("the widget: messages", f"{_LOBBY}.MESSAGES_AT_ONCE", _each(_widget_message), "429 "),
    Trial(
        "the widget: pace",
        f"{_LOBBY}.SECONDS_FOR_A_MESSAGE",
        listening(_widget_message_later),
        "^429",
        Kind.LEAST,
    ),
    _count("the widget: pages", f"{_LOBBY}.MOST_WAITING", _each(partial(_widget_page, 200)), "429 "),
    _count(
        "the widget: pages of an address",
        f"{_LOBBY}.MOST_WAITING_FROM_ONE_ADDRESS",
        _each(partial(_widget_page, 1)),
        "429 ",
    ),
]
