"""Serves the speech models to a backend, on a network that only the two share."""

import base64
from dataclasses import asdict

from aiohttp import web
from aiohttp.typedefs import Handler

from tonttu.core.errors import Problem
from tonttu.speech.service import MAX_NOTE_BYTES, Speech


@web.middleware
async def _explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Problem as problem:
        raise web.HTTPUnprocessableEntity(text=str(problem)) from None


def speech_app(speech: Speech) -> web.Application:
    routes = web.RouteTableDef()

    @routes.post("/prepare")
    async def prepare(request: web.Request) -> web.Response:
        await speech.prepare()
        return web.Response()

    @routes.post("/wake")
    async def wake(request: web.Request) -> web.Response:
        await speech.wake()
        return web.Response()

    @routes.post("/transcribe")
    async def transcribe(request: web.Request) -> web.Response:
        body = await request.json()
        return web.json_response(
            asdict(await speech.transcribe(base64.b64decode(body["audio"]), body["names"]))
        )

    @routes.post("/speak")
    async def speak(request: web.Request) -> web.Response:
        body = await request.json()
        return web.Response(body=await speech.speak(body["text"], body["language"]), content_type="audio/ogg")

    @routes.route("*", "/progress")
    async def progress(request: web.Request) -> web.Response:
        return web.Response(text=await speech.progress())

    app = web.Application(middlewares=[_explained], client_max_size=2 * MAX_NOTE_BYTES)
    app.add_routes(routes)
    return app
