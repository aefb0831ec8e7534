"""Running the server, its workers and the reloader until a signal stops them."""

import asyncio
import contextlib
import gc
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from typing import override

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ebl_nlg import files
from ebl_nlg.errors import EblError
from ebl_nlg.server.application import MAX_BODY_BYTES, create_application
from ebl_nlg.server.pool import WorkerPool
from ebl_nlg.server.reloading import GrammarReloader

_MAX_REQUEST_BYTES = 2 * MAX_BODY_BYTES
_SHUTDOWN_TIMEOUT = 1


class _BoundedHttpProtocol(HttpToolsProtocol):
    """Closes the connection of an oversized request: the base class buffers headers of any size."""

    _request_bytes = 0

    @override
    def on_message_begin(self) -> None:
        self._request_bytes = 0
        super().on_message_begin()

    @override
    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        self._request_bytes += len(data)
        if self._request_bytes > _MAX_REQUEST_BYTES:
            self.transport.close()


def open_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise `EblError`. Port 0 selects an unused port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"cannot listen on {host}, port {port}: {files.describe_os_error(error)}"
        raise EblError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def run_server(
    listener: socket.socket,
    pool: WorkerPool,
    host_names: Sequence[str],
    announce: Callable[[str], None],
    report: Callable[[str], None],
) -> None:
    """Serve on `listener`. `announce` gets the URL at the start, and `report` each reload."""
    reloader = GrammarReloader(pool, report)
    address, port = listener.getsockname()[:2]

    @contextlib.asynccontextmanager
    async def run_background_tasks(_application: object) -> AsyncIterator[None]:
        await pool.start()
        gc.freeze()
        try:
            async with asyncio.TaskGroup() as group:
                tasks = list(map(group.create_task, (pool.supervise(), reloader.watch_files())))
                announce(f"http://{f'[{address}]' if ':' in address else address}:{port}/")
                yield
                for task in tasks:
                    task.cancel()
        finally:
            await pool.close()

    config = uvicorn.Config(
        create_application(pool, reloader, [address, *host_names], run_background_tasks),
        http=_BoundedHttpProtocol,
        ws="none",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT,
    )
    uvicorn.Server(config).run([listener])
