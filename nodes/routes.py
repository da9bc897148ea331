"""The layout editor's two addresses. They turn text into text, and touch no file or model."""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web

from ..editor.answers import Request, RequestError, answer_edit, answer_read
from ..editor.view import View


def add_routes(routes: web.RouteTableDef) -> None:
    routes.post("/storybooth/read")(_handler(answer_read))
    routes.post("/storybooth/edit")(_handler(answer_edit))


def _handler(answer: Callable[[Request], View]) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        try:
            body = await request.json()
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise web.HTTPBadRequest(text="Send a JSON object.")
        try:
            # In a thread, so that a long script does not hold up the server's other work.
            return web.json_response(await asyncio.to_thread(answer, body))
        except RequestError as error:
            raise web.HTTPBadRequest(text=str(error)) from error

    return handle
