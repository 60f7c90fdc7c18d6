"""A proxy before the real search server, to stand for what a test cannot install: TLS, logins, overload."""

import gzip
import json
import os
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


def forward(method, path, body):
    body = gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body
    headers = {"Content-Type": "application/x-ndjson" if body.endswith(b"\n") else "application/json"}
    reply = requests.request(
        method, os.environ["TEST_SEARCH_URL"] + path, data=body, headers=headers, timeout=60
    )
    return reply.status_code, reply.json()


@contextmanager
def gateway(answer=forward, authorization=None, certificate=None):
    """Gives its `host:port`. `answer(method, path, body)` returns a status and a value for JSON."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get("Authorization") == authorization:
                status, value = answer(self.command, self.path, body)
            else:
                status, value = 401, {"error": {"reason": f"Who is {self.headers['Authorization']}?"}}
            content = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_PUT = do_POST = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def private_authority(folder):
    """A CA's file, and the certificate and key that it issued for loopback.

    Like those that Elasticsearch generated before April 2025, the CA states no key usage.
    """
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for options in (
        "-keyout ca.key -out ca.pem -subj /CN=authority",
        "-keyout node.key -out node.pem -subj /CN=node -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem", (folder / "node.pem", folder / "node.key")
