"""Who listens, and requests by hand for clients that stall or break the rules."""

import socket
from urllib.parse import urlsplit

import psutil

from tests.support import eventually


def listening_workers(server):
    first = psutil.Process(server.process.pid)
    family = {first.pid, *(child.pid for child in first.children())}
    return sum(each.pid in family and each.status == "LISTEN" for each in psutil.net_connections("tcp"))


def with_workers(serve, count):
    server = serve(workers=count)
    eventually(lambda: listening_workers(server) == count, 90)
    return server


def begin_request(server, line, *, length=None, receive_buffer=None, **headers):
    """Send a request's head, and leave the connection open."""
    address = urlsplit(server.url)
    connection = socket.socket()
    connection.settimeout(60)
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.connect((address.hostname, address.port))
    headers = {"host": address.netloc} | headers | ({} if length is None else {"content_length": length})
    lines = [f"{line} HTTP/1.1", *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def status_of(connection):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += (byte := connection.recv(1))
        assert byte, f"closed after {head!r}"
    return int(head.split()[1])
