"""Real servers on 127.0.0.1, each started and stopped by the tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from copy import copy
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


class SQLServer:
    PASSWORD = "s3cret/of@ours"

    def execute(self, statement, rows=(), autocommit=False):
        with self.connect(**{"isolation_level": "AUTOCOMMIT"} if autocommit else {}) as connection:
            connection.execute(sqlalchemy.text(statement), *([rows] if rows else []))

    def connect(self, **options):
        url = self.url.replace("mariadb:", "mysql+pymysql:")
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.pool.NullPool, **options).begin()

    def with_database(self, name):
        other = copy(self)
        other.url, other.written_url = (
            f"{url.rpartition('/')[0]}/{name}" for url in (self.url, self.written_url)
        )
        return other

    def create(self, table, columns, rows):
        self.execute(f"CREATE TABLE {table} ({columns})")
        if rows:
            places = ", ".join(f":c{at}" for at in range(len(rows[0])))
            cells = [{f"c{at}": cell for at, cell in enumerate(row)} for row in rows]
            self.execute(f"INSERT INTO {table} VALUES ({places})", cells)

    def drop(self, *tables):
        for table in tables:
            self.execute(f"DROP TABLE IF EXISTS {table}")


class SQLite(SQLServer):
    def __init__(self, path):
        self.url = self.written_url = f"sqlite:///{path}"


class Postgres(SQLServer):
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

    def _call(self, name, *arguments):
        command = [self._binaries / name, "-D", self._folder / "data", *arguments]
        user = {"user": "postgres"} if IS_ROOT else {}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self._folder, **user)


class MariaDB(SQLServer):
    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self._options = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=8M"]
        self._options += ["--innodb-flush-log-at-trx-commit=2", *["--user=root"] * IS_ROOT]
        install = [program("mariadb-install-db"), *self._options, "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        (folder / "users.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO bot@'{HOST}' IDENTIFIED BY '{self.PASSWORD}';\n"
        )
        self.written_url = f"mariadb://bot:$KB_PASSWORD@{HOST}:{self.port}/shop"
        self.url = self.written_url.replace("$KB_PASSWORD", "s3cret%2Fof%40ours")

    def start(self):
        command = [program("mariadbd", "/usr/sbin/mariadbd"), *self._options, "--skip-name-resolve"]
        command += [f"--bind-address={HOST}", f"--port={self.port}", f"--socket={self._folder / 'socket'}"]
        self.server = Server([*command, f"--init-file={self._folder / 'users.sql'}"], self.port, self._folder)
        self.server.wait()

    def stop(self):
        self.server.stop()


@contextmanager
def running(kind):
    """A new server of the class Postgres or MariaDB."""
    with tempfile.TemporaryDirectory() as folder:
        server = kind(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
