"""Runs a Python program that may talk to this computer only: python offline.py PROGRAM ARGS..."""

import runpy
import sys

REFUSED = "refused a network request"


def guard(event, details):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = details[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(details[1], tuple):
        host = details[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        print(REFUSED, "to", host, flush=True)
        raise OSError(REFUSED)


if __name__ == "__main__":
    sys.addaudithook(guard)
    del sys.argv[0]
    sys.path[0] = ""
    runpy.run_path(sys.argv[0], run_name="__main__")
