"""Real server processes, and devices that use them."""

import os
import subprocess
import uuid

from afterword.sync.server import accounts, credentials, database, sign_in
from harness.postgres import query
from harness.world import PROGRAM

PASSWORD = "correct horse battery"


class Server:
    def __init__(self, database_url, *options):
        self.database, self.port, self._options = database_url, 0, options
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        self._process = subprocess.Popen(
            [PROGRAM, "server", "run", "--port", str(self.port), *self._options],
            env=os.environ | {"AFTERWORD_DATABASE_URL": self.database},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.port = int(self._process.stdout.readline().rpartition(":")[2])

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()

    def query(self, sql, *values):
        return query(self.database, sql, *values)

    def user(self, name="user"):
        return User(self, f"{name}-{uuid.uuid4().hex[:6]}")


class User:
    def __init__(self, server, name):
        self.server, self.name = server, name
        with database.connected(server.database) as db:
            accounts.add(db, name)
            self.key = credentials.issue(db, name, "key", "first key").api_key
            self.invitation = sign_in.invite(db, name)

    def stored(self):
        """How many records the server holds from this account, without tombstones."""
        sql = "SELECT count(*) FROM records WHERE sender = %s AND NOT tombstone"
        return self.server.query(sql, self.name)[0][0]
