"""Runs the API with this machine's slots."""

import contextlib
import logging
import socket
import tempfile
import threading
from types import FrameType

import uvicorn

from fifofit import DesignError
from fifofit.host import Host
from fifofit_service.api.access import Tokens, is_loopback
from fifofit_service.api.app import create_app
from fifofit_service.jobs.pool import slots
from fifofit_service.jobs.scratch import sandbox_over
from fifofit_service.jobs.startup import prepare, stop_on_signals
from fifofit_service.settings import Settings
from fifofit_service.store.reserve import Reserve

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    stop: threading.Event

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.stop.set()
        super().handle_exit(sig, frame)

    async def on_tick(self, counter: int) -> bool:
        """Also heed a signal that came before uvicorn's handlers were in place."""
        return await super().on_tick(counter) or self.stop.is_set()


def run_server(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM."""
    tokens = Tokens(settings.tokens_file) if settings.tokens_file else None
    secrets = [settings.tokens_file] if settings.tokens_file else []
    with _bind(settings) as listener, contextlib.ExitStack() as stack:
        with Reserve(settings.data_dir).released():  # so that it starts on a full disk too
            settings, scratch = stack.enter_context(prepare(settings, *secrets))
        tempfile.tempdir = str(scratch)  # uploads are spooled there, and /tmp may be memory
        stop = stop_on_signals()
        config = uvicorn.Config(
            create_app(settings, tokens, stop, Host(sandbox=sandbox_over(scratch, settings))),
            log_config=None,
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=settings.grace_seconds + 1,
        )
        server = _Server(config)
        server.stop = stop
        with slots(settings, stop):
            listener.listen(config.backlog)
            host, port = listener.getsockname()[:2]
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            facts = settings.model_dump(mode="json", include={"data_dir", "sandbox", "concurrency"})
            log.info("serving", extra={"url": url, **facts})
            print(f"fifofit is serving at {url}", flush=True)
            server.run([listener])
    log.info("stopped")


def _bind(settings: Settings) -> socket.socket:
    place = f"{settings.host}:{settings.port}"
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found)  # IPv4 if there is a choice
        if not settings.tokens_file and not is_loopback(str(address[0])):
            raise DesignError(
                code="tokens-needed",
                place=place,
                cause="Other machines can reach this address, and no tokens were given.",
                remedy="Add --tokens-file FILE, with a line NAME TOKEN for each user.",
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise DesignError(
            code="cannot-listen",
            place=place,
            cause=f"The server cannot listen there: {error}.",
            remedy="Choose another --host or --port, or stop the server that has it.",
        ) from None
    return listener
