"""A real PostgreSQL of one's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from glob import glob
from pathlib import Path

import psycopg


def initdb():
    """The program's path, if PostgreSQL is installed."""
    debian = sorted(glob("/usr/lib/postgresql/*/bin/initdb"))  # It keeps them off PATH.
    return debian[-1] if debian else shutil.which("initdb")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, *, durable=False):
        self._programs = Path(initdb()).resolve().parent
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="awpg")), free_port()
        self._as = ["runuser", "-u", "nobody", "--"] if os.getuid() == 0 else []  # It refuses root.
        if self._as:
            shutil.chown(self._folder, "nobody")
        self._options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' "
            f"-c fsync={'on' if durable else 'off'}"
        )
        self._run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N")
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-D", "data", "-w", "-l", "log", "-o", self._options)

    def crash(self):
        self._run("pg_ctl", "stop", "-D", "data", "-w", "-m", "immediate")

    def database(self):
        """The address of a new one."""
        name = f"d{uuid.uuid4().hex}"
        query(self._url("postgres"), f"CREATE DATABASE {name}")
        return self._url(name)

    def dump(self, url):
        return self._run("pg_dump", "--clean", "--if-exists", url)

    def restore(self, url, dump):
        self._run("psql", "-X", "-1", "-v", "ON_ERROR_STOP=1", url, stdin=dump)

    def _url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments, stdin=""):
        done = subprocess.run(
            [*self._as, self._programs / program, *arguments],
            cwd=self._folder,
            env={"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin", "LC_ALL": "C"},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


def query(url, sql, *values):
    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []
