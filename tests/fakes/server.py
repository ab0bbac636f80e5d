"""The HTTP plumbing that every loopback fake shares."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A client that timed out or was killed is part of the test, not an error."""


class FakeServer:
    """Subclasses implement `handle`; returning None drops the connection. Use in a `with` block."""

    def handle(self, request):
        raise NotImplementedError

    def __enter__(self):
        fake = self
        self.requests = []
        self.crashes = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def serve(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                query = dict(parse_qsl(url.query))
                request = Request(self.command, unquote(url.path), query, self.headers, body)
                fake.requests.append(request)
                try:
                    response = fake.handle(request)
                except Exception as error:
                    fake.crashes.append(error)
                    response = None
                if response is None:
                    self.close_connection = True
                    return
                raw = isinstance(response.body, bytes)
                payload = response.body if raw else json.dumps(response.body).encode()
                self.send_response(response.status)
                headers = {"Content-Type": "application/json", "Content-Length": len(payload)}
                for name, value in (headers | response.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(payload)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

            def log_message(self, *arguments):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        if self.crashes:
            raise self.crashes[0]
