"""An open vault."""

from afterword.system.paths import Paths
from afterword.vault.aliases import Projects
from afterword.vault.database import Database
from afterword.vault.keys import Keys
from afterword.vault.local import Local
from afterword.vault.memories import Memories
from afterword.vault.records import Records
from afterword.vault.sessions import Sessions


class Vault:
    def __init__(self, paths: Paths, keys: Keys) -> None:
        self.paths, self.keys = paths, keys
        self.db = Database(paths.vault, keys.database)
        try:
            self.records = Records(self.db)
        except BaseException:
            self.db.close()
            raise
        self.memories = Memories(self.db)
        self.projects = Projects(self.records)
        self.local = Local(self.db)
        self.sessions = Sessions(self.local)
