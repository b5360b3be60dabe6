"""Find the keys of some hundreds of services, with Kingfisher's maintained rules.

Only its scanner is used. Its validator would send a found key to the service that issued it.
"""

from collections.abc import Iterator

from afterword.privacy import values
from afterword.privacy.found import TOKEN, Found

# Findings cost more the longer their input is. Pieces overlap by more than a key's length.
_PIECE = 32_000
_OVERLAP = 4_000

# Our own rules cover these, and they keep the user name and the host.
_REPLACED = ("credential-uri", "mongodb-connection-string", "curl-auth-user", ".private-key")


class Catalog:
    def __init__(self) -> None:
        # A large native library, which a process that only imports this module can do without.
        from kingfisher_sdk import Scanner

        # With no policy, the scanner takes no notice of comments such as "gitleaks:allow".
        self._scanner = Scanner(policy=None)

    def find(self, text: str) -> Iterator[Found]:
        # With one byte a character, the scanner's offsets are ours. NULs would pass for UTF-16.
        data = text.encode("ascii", "replace").replace(b"\0", b" ")
        for offset in range(0, len(data), _PIECE):
            for finding in self._scanner.scan(data[offset : offset + _PIECE + _OVERLAP]):
                if finding.rule_id.endswith(_REPLACED) or not finding.visible:
                    continue
                if not values.is_placeholder(finding.secret[:200]):
                    place = finding.location
                    yield Found(offset + place["start_offset"], offset + place["end_offset"], TOKEN)
