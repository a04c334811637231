import os
import socket
from urllib.parse import urlsplit

import psutil


def probed_connections(url):
    """For each of this process's connections to a server, whether the kernel checks that the peer lives."""
    port, probed = urlsplit(url).port, []
    for each in psutil.Process().net_connections("tcp"):
        if each.raddr and each.raddr.port == port:
            with socket.socket(fileno=os.dup(each.fd)) as connection:
                probed.append(bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))
    return probed
