import os
import socket
from urllib.parse import urlsplit

import psutil


def connections_to(url):
    port = urlsplit(url).port
    return [
        each for each in psutil.Process().net_connections("tcp") if each.raddr and each.raddr.port == port
    ]


def probed_connections(url):
    """For each of this process's connections to a server, whether the kernel checks that the peer lives."""
    probed = []
    for each in connections_to(url):
        with socket.socket(fileno=os.dup(each.fd)) as connection:
            probed.append(bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))
    return probed
