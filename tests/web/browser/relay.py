"""A bad network between a browser and a test's own server, both on loopback."""

import contextlib
import socket
import threading


class Relay:
    """Passes connections on, until told to drop them or to stall them without a word."""

    def __init__(self, site):
        self._port, self._sockets = site.port, []
        self._flowing, self._down = threading.Event(), False
        self._flowing.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()
        self._flowing.set()
        _close(self._listener)

    def drop(self):
        self._down = True
        while self._sockets:
            _close(self._sockets.pop())

    def stall(self):
        self._flowing.clear()

    def mend(self):
        self._down = False
        self._flowing.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._down:
                    _close(near)
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                sink.sendall(data)
        self._flowing.wait()
        _close(sink)


def _close(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
