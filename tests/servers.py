"""Real servers on 127.0.0.1, each started and stopped by the tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import pytest
import sqlalchemy

HOST = "127.0.0.1"
IS_ROOT = os.geteuid() == 0


def program(name, *patterns):
    found = shutil.which(name) or next((path for pattern in patterns for path in glob(pattern)), None)
    if not found:
        (pytest.fail if os.environ.get("KBMEM_REQUIRE_SERVICES") else pytest.skip)(
            f"needs {name} to be installed"
        )
    return found


def free_port():
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


class Server:
    def __init__(self, command, port, folder, **options):
        self.command, self.port, self.folder, self.options = list(map(str, command)), port, folder, options
        self.url, self.log = f"http://{HOST}:{port}", Path(folder, f"server{port}.log")
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=log, stderr=log, **self.options
            )

    def wait(self):
        def is_up():
            assert self.process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex((HOST, self.port)) == 0

        wait_until(is_up)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def rasa_server(model, folder, *arguments):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "rasa",
        "run",
        "-i",
        HOST,
        "-p",
        port,
        "-m",
        model,
        "--enable-api",
        *arguments,
    ]
    return Server(command, port, folder)


def action_server(folder):
    port = free_port()
    command = [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "-p", port]
    return Server(command, port, folder, env={**os.environ, "SANIC_HOST": HOST})


def redis_server(folder):
    port = free_port()
    return Server([program("redis-server"), "--bind", HOST, "--port", port, "--save", ""], port, folder)


class Postgres:
    PASSWORD = "s3cret/of@ours"

    def __init__(self, folder):
        self._binaries = Path(program("pg_ctl", "/usr/lib/postgresql/*/bin/pg_ctl")).resolve().parent
        self._folder, self.port = folder, free_port()
        (folder / "password").write_text(self.PASSWORD)
        if IS_ROOT:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
        self._call(
            "initdb", "-U", "bot", "-A", "scram-sha-256", "--pwfile", folder / "password", "-E", "UTF8", "-N"
        )
        self.written_url = f"postgresql://bot:$KB_PASSWORD@{HOST}:{self.port}/postgres"
        self.url = self.written_url.replace("$KB_PASSWORD", "s3cret%2Fof%40ours")

    def start(self):
        options = f"-h {HOST} -p {self.port} -k {self._folder} -F"
        self._call("pg_ctl", "-w", "-l", self._folder / "log", "-o", options, "start")

    def stop(self):
        self._call("pg_ctl", "-w", "-m", "immediate", "stop")

    def execute(self, statement, rows=()):
        engine = sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.pool.NullPool)
        with engine.begin() as connection:
            connection.execute(sqlalchemy.text(statement), *([rows] if rows else []))

    def _call(self, name, *arguments):
        command = [self._binaries / name, "-D", self._folder / "data", *arguments]
        user = {"user": "postgres"} if IS_ROOT else {}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self._folder, **user)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
