"""Judge a value by where it stands. Each judge gives the kind of secret that it is, or None."""

import re
from dataclasses import dataclass

from afterword.privacy import values
from afterword.privacy.found import PASSWORD, TOKEN

_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|licen[cs]e|auth|app|application"
    r"|client|account|subscription|admin|role|deploy|hmac|aes|jwt|session|recovery)[ _.-]?\Z"
)
_PUBLIC = re.compile(
    r"(?:pub|public|publishable|site|cache|primary|foreign|partition|sort|idempotency|object|s3"
    r"|row|lock|host|gpg|routing|dedupe?|page|next|continuation|sync|cursor|max|eos|bos|pad)"
    r"[ _.-]?\Z"
)
_ATTRIBUTE = re.compile(
    r"ids?|name|type|kind|ur[il]|file|path|dir|ref|arn|hash|sha\d*|alg\w*|prefix|header|field"
    r"|ttl|expir\w+|timeout|lifetime|size|len\w*|version|format|encoding|method|mode|provider"
    r"|host|server|domain|region|bucket|user\w*|fingerprint|regex|pattern|policy|serial"
)
_MIXED = re.compile(r"\A(?=.*[0-9])(?:[^A-Za-z]*+[A-Za-z]){2}")  # Letters and a digit.


@dataclass(frozen=True, slots=True)
class Candidate:
    lead: str  # What comes before the match, in lowercase.
    head: str  # The match as far as the value, as written.
    value: str
    quoted: bool
    ends_clause: bool

    def follows(self, pattern: str) -> bool:
        return re.search(rf"(?:{pattern})\Z", self.lead) is not None


def assigned(candidate: Candidate) -> str | None:
    head = candidate.head
    if candidate.lead.endswith(("/", "${")) and ":" in head and " " not in head:
        return None  # A line of /etc/passwd from grep, or a default in the shell.
    if suffix := re.fullmatch(r"[a-z]+_([a-z0-9]+)=\W*", head.lower()):
        # TOKEN_GITHUB is a token, and TOKEN_ID is only about one.
        if _ATTRIBUTE.fullmatch(suffix[1]) or not _MIXED.search(candidate.value):
            return None
    elif "," in head and "value" not in head and not head.isupper():
        return _named(candidate, even_a_word=False)  # As likely a list of fields as a call.
    # With no space around "=", these are a shell, a query, a flag and a connection string.
    setting = head.endswith(">") or (
        head.endswith("=")
        and (
            head.isupper()
            or (candidate.ends_clause and not candidate.follows(r"[(,]\s*\w*"))
            or candidate.follows(r"(?:[;?&]|--|\w=[^\s,]+ )[\w.-]*")
        )
    )
    line_of_yaml = (
        head.endswith(": ")
        and candidate.ends_clause
        and candidate.follows(r"(?:\A|\n)[ \t-]*[\w.]*")
        and not values.describes(candidate.value)
    )
    return _named(candidate, even_a_word=candidate.quoted or setting or line_of_yaml)


def said(candidate: Candidate) -> str | None:
    head, value = candidate.head.lower(), candidate.value
    if head.startswith(("phrase", "mnemonic")) or re.match(r"--|-\w\Z|\(", value):
        return None
    if re.fullmatch("[0-9a-f]{7,40}", value) and re.search(r"\b(?:commit|fix)", candidate.lead):
        return None
    if candidate.follows(r"(?<![\w-])--(?!no-|ask-)[a-z-]*") and head.count(" ") == 1:
        return _named(candidate, even_a_word=candidate.quoted or candidate.ends_clause)
    if re.search(r"(?:\b(?:is|was|be|now|still)|(?:set|changed) to|['’]s):? \W*\Z", head):
        word = candidate.ends_clause and not values.describes(value) and "_" not in value
        return _named(candidate, even_a_word=word or (candidate.quoted and "`" not in head))
    if head.startswith("password ") and head.endswith("'") and candidate.lead.endswith("with "):
        return _named(candidate, even_a_word=True)
    # With no verb to point at it, only a value that could be nothing else counts.
    sure = len(value) >= 16 and values.is_random(value) and not head.startswith("pass ")
    if head.startswith("password") and len(value) >= 6 and _MIXED.search(value):
        sure = not re.fullmatch(r"[a-z0-9]+(?:[_/=-][a-z0-9]+)+|[A-Z]+-\d+|[0-9a-f]{7,40}", value)
    return _named(candidate, even_a_word=False) if sure else None


def in_phrase(candidate: Candidate) -> str | None:
    first = candidate.value.split()[0]
    if first.endswith(("ed", "ing", "ly")) and candidate.value.count(" ") < 11:
        return None
    return _password(candidate)


def in_login(candidate: Candidate) -> str | None:
    return _password(candidate) if _MIXED.search(candidate.value) else None


def in_url(candidate: Candidate) -> str | None:
    # A user's name may be an address, but git@host:owner/name@tag has no password.
    return None if "@" in candidate.head and "/" in candidate.value else _password(candidate)


def in_command(candidate: Candidate) -> str | None:
    is_port = candidate.head.endswith(" -P") or re.fullmatch(r"\d+:\d+", candidate.value)
    return None if is_port else _password(candidate)


def in_header(candidate: Candidate) -> str | None:
    if "authorization" in (candidate.lead + candidate.head.lower()):
        return TOKEN if values.is_token(candidate.value) else None
    return random_token(candidate) if len(candidate.value) >= 16 else None


def in_cookie(candidate: Candidate) -> str | None:
    lead = candidate.lead
    is_cookie = "cookie" in lead or lead.endswith("; ")
    signs_url = candidate.head.lower().startswith("sig") and lead.endswith(("&", "?", "-"))
    return TOKEN if (is_cookie or signs_url) and values.is_token(candidate.value) else None


def random_token(candidate: Candidate) -> str | None:
    return TOKEN if values.is_token(candidate.value) and values.is_random(candidate.value) else None


def _password(candidate: Candidate) -> str | None:
    return PASSWORD if values.is_password(candidate.value, even_a_word=True) else None


def _named(candidate: Candidate, *, even_a_word: bool) -> str | None:
    """Judge a value by what its name claims that it is."""
    value = candidate.value
    if not candidate.quoted and (
        values.is_code(value) or (values.is_type(value) and not candidate.head.isupper())
    ):
        return None
    name = re.split("[^a-z]", candidate.head.lower(), maxsplit=1)[0]
    if name.startswith(("pass", "pw", "psk", "pin", "cv")):
        return PASSWORD if _holds_password(candidate, name, even_a_word) else None
    return TOKEN if _holds_token(candidate, name, even_a_word) else None


def _holds_password(candidate: Candidate, name: str, even_a_word: bool) -> bool:
    value = candidate.value
    if len(name) > len("pass"):
        return values.is_password(value, even_a_word=even_a_word)
    # The short names also end other words: bypass, spin.
    if candidate.follows("[a-z](?<!db|pg)") and not candidate.head[:2].istitle():
        return False
    if name in ("pin", "cvv", "cvc"):
        return re.fullmatch("[0-9]{4,8}" if name == "pin" else "[0-9]{3,4}", value) is not None
    if candidate.follows("_|db|pg"):
        return values.is_password(value, even_a_word=even_a_word)
    # Alone, they are also a test's result and a working directory.
    plausible = candidate.head != "PASS: " and _MIXED.search(value) is not None
    return plausible and values.is_password(value, even_a_word=False)


def _holds_token(candidate: Candidate, name: str, even_a_word: bool) -> bool:
    value = candidate.value
    if _PUBLIC.search(candidate.lead):
        return False
    if name.startswith("key") and not _SECRET_KEY.search(candidate.lead):
        return _is_surely_a_key(candidate)
    if values.is_token(value) and (len(value) >= 16 or not name.startswith("auth")):
        return True
    # People make up secrets for their own services, as they do passwords.
    is_setting = candidate.head.isupper() or (candidate.quoted and candidate.follows("_"))
    if name.startswith("secret") or candidate.follows("secret_"):
        made_up = len(value) >= 8
    else:
        made_up = len(value) >= 12 and _MIXED.search(value) is not None
    return is_setting and made_up and values.is_password(value, even_a_word=even_a_word)


def _is_surely_a_key(candidate: Candidate) -> bool:
    """Most things called "key" belong to a map, a cache or a table."""
    value = candidate.value
    if not (re.fullmatch(r"[\w+/=-]{20,}", value) and values.is_token(value)):
        return False
    if candidate.head.startswith("KEY") and candidate.lead.endswith("_"):
        return True
    return value not in (value.lower(), value.upper()) and values.is_random(value)
