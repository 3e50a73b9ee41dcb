"""A real PostgreSQL server of the tests' own, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg


def programs():
    """The folder of initdb and pg_ctl; Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, address):
        self._address, self._numbers = address, count()

    def _run(self, statement):
        with psycopg.connect(f"{self._address}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self):
        """The URL of an empty database."""
        self._run(f"CREATE DATABASE {(name := f'landloom_{next(self._numbers)}')}")
        try:
            yield f"{self._address}/{name}"
        finally:
            self._run(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_postgres(*settings):
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="landloom-postgres-") as folder:

        def run(program, *arguments):
            line = [programs() / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(line, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password := secrets.token_hex(8))
        if user:
            shutil.chown(folder, user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        run(
            "initdb",
            "-Ulandloom",
            "--pwfile=password",
            "-Ascram-sha-256",
            "-EUTF8",
            "--no-locale",
            "-N",
        )
        settings = [
            "listen_addresses=127.0.0.1",
            f"port={port}",
            "unix_socket_directories=",
            *settings,
        ]
        run("pg_ctl", "start", "-l", "log", "-o", " ".join(f"-c {own}" for own in settings))
        try:
            yield Postgres(f"postgresql://landloom:{password}@127.0.0.1:{port}")
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
