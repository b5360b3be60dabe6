"""Find secrets that only their surroundings give away: a name, a sentence, a URL, a flag.

Patterns run on a lowercase copy and start with literal text, which lets `re` skip ahead quickly.
Whatever can fail after a repeat is bounded, so time stays linear.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from afterword.privacy import values
from afterword.privacy.found import JUDGED_CHARS, PASSWORD, TOKEN, Found

_LEAD_CHARS = 40


@dataclass(frozen=True, slots=True)
class _Candidate:
    lead: str  # What comes before the match, in lowercase.
    head: str  # The match as far as the value, as written.
    value: str
    quoted: bool
    ends_clause: bool

    def follows(self, pattern: str) -> bool:
        return re.search(rf"(?:{pattern})\Z", self.lead) is not None


_VALUE = r"""
    (?: (?P<quote>"{3}|'{3}|\\?["'`]|[“‘]) (?![\s,)]|\+\s)
        (?P<quoted>[^\n]{1,200}?) (?<!\\) (?:(?P=quote)|[”’](?!\w))
      | (?:\\?["'`]|\*\*(?=\w))? (?P<bare>[^\s"'`\\=][^\s"'`]*?)
        (?= (?:\*\*)?[.,;:)\]}]{0,4}(?:[\s"'`]|\Z|\\[n"]) | [;&,][a-z_][\w ]{0,30}= | </
          | [，。、；] ) )
"""
_KEYWORD = r"""
    (?:pass(?:word|wd|phrase|code|)|pwd?|psk|pin|secret|token|key|credentials?|auth|cvv|cvc)
"""
_ASSIGNMENT = rf"""
    {_KEYWORD} (?: [_-]?(?:[0-9]{{1,2}}|base|data|value|prod|production|staging|dev|old|new|b64)
               | _[a-z0-9]{{2,15}}(?==) )?
    (?: (?:\\?["'`]\]?|\*\*)? (?::[ ]?&?[a-z]{{3,9}}(?=[ ]=))? [ \t]{{0,40}}
        (?::=|=>|\?=|[=:：]) (?:\*\*(?=[ ]))? [ \t]{{0,40}} (?:[bru](?=["']))?
      | >(?=[^<\s]{{4,200}}</)
      | ["'],[ ]?(?=["'][^"'\s]{{4,200}}["']\))
      | "?(?:,|\n)?\s{{1,40}}"?value"?[=:][ ]? )
    {_VALUE}
"""
_SENTENCE = rf"""
    (?:pass(?:word|phrase|code)|pwd?|pin|secret|token|key|cvv|cvc|phrase|mnemonic)
    (?: (?:[ ](?:for|of|on|to|in|at)(?:[ ][^\s,;]{{1,60}}){{1,5}}?)??
        (?:[ ](?:is|was|(?:should|will|must)[ ]be|to(?![ ](?:the|my|our)[ ]))|['’]s|:)
        (?:[ ](?:now|still|just|currently|(?:set|changed|reset)[ ]to))? :? )?
    [ ] (?:\|[ ])? {_VALUE}
"""
_LOGIN = rf"""
    cred(?:ential)?s (?:[ ]are:?|:) [ ]`? [\w.@-]{{1,60}}+ (?::|[ ]/[ ]) {_VALUE}
"""
_PHRASE = r"""
    (?:pass(?:word|phrase)|phrase(?<=seed[ ]phrase)|phrase(?<=recovery[ ]phrase)|mnemonic)
    (?:[ ]is:?|:)[ ] (?P<bare>[a-z]{3,12}(?:[ ][a-z]{3,12}){3,23}) (?=[.,;\n]|\Z)
"""
_URL = r"""
    :// [^\s:/"'<>\[]{0,100}+ : (?![0-9]{1,5}[/?,]) (?P<bare>(?:[^\s"'`:]|:(?!//)){1,2000}?)
    @ (?![\w-]{1,60}+/[^\s@/]{1,60}+@) (?=[\w\[$%{<][^\s@/"'`,]{0,255}+(?!@)|/)
"""
_URL_TOKEN = r"""://(?P<bare>[\w-]{20,200}+)(?::|:x-oauth-basic)?@"""
_HEADER = r"""
    (?:bearer|basic|authorization["']?:[ ]["']?(?:(?:token|bot|apikey|api-key|key)(?=[ ]))?)
    [ ]?(?<![a-z]) (?P<bare>[a-z0-9._~+/|:-]{7,}[a-z0-9_+/-]=*)
"""
_COOKIE = r"""
    (?:session(?:_?id)?|sessid|sid|sig|signature)=(?P<bare>[\w%.+/-]{20,}=*)
"""
_COMMAND = rf"""
    (?: mysql[^\n|;]{{0,200}}?[ ]-p | mariadb[^\n|;]{{0,200}}?[ ]-p
      | sshpass[ ]-p[ ]? | mongo(?:sh|dump|restore)[^\n|;]{{0,200}}?[ ]-p[ ]?
      | login(?:(?<=docker[ ]login)|(?<=podman[ ]login)|(?<=az[ ]login))[^\n|;]{{0,200}}?[ ]-p[ ]?
      | redis-cli[^\n|;]{{0,200}}?[ ]-a[ ]
      | curl[^|;]{{0,400}}?[ ](?:-u[ ]?|--user[ =])["']?[^\s:]{{1,100}}:
      | identified[ ](?:with[ ]\w{{1,40}}[ ])?by[ ](?=['"])
      | requirepass[ ] )
    (?!-) {_VALUE}
"""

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
_CLAUSE_END = re.compile(
    r"""[.,;!"'`]*+(?:[ \t]*+(?:\n|\Z|\#)|(?<=[.,;!])\s| (?:and |but |so |for now|--?\w))"""
)


def _named(candidate: _Candidate, *, even_a_word: bool) -> str | None:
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


def _holds_password(candidate: _Candidate, name: str, even_a_word: bool) -> bool:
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


def _holds_token(candidate: _Candidate, name: str, even_a_word: bool) -> bool:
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


def _is_surely_a_key(candidate: _Candidate) -> bool:
    """Most things called "key" belong to a map, a cache or a table."""
    value = candidate.value
    if not (re.fullmatch(r"[\w+/=-]{20,}", value) and values.is_token(value)):
        return False
    if candidate.head.startswith("KEY") and candidate.lead.endswith("_"):
        return True
    return value not in (value.lower(), value.upper()) and values.is_random(value)


def _assigned(candidate: _Candidate) -> str | None:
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


def _said(candidate: _Candidate) -> str | None:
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


def _passphrase(candidate: _Candidate) -> str | None:
    first = candidate.value.split()[0]
    if first.endswith(("ed", "ing", "ly")) and candidate.value.count(" ") < 11:
        return None
    return _password(candidate)


def _password(candidate: _Candidate) -> str | None:
    return PASSWORD if values.is_password(candidate.value, even_a_word=True) else None


def _login(candidate: _Candidate) -> str | None:
    return _password(candidate) if _MIXED.search(candidate.value) else None


def _in_url(candidate: _Candidate) -> str | None:
    # A user's name may be an address, but git@host:owner/name@tag has no password.
    return None if "@" in candidate.head and "/" in candidate.value else _password(candidate)


def _in_command(candidate: _Candidate) -> str | None:
    is_port = candidate.head.endswith(" -P") or re.fullmatch(r"\d+:\d+", candidate.value)
    return None if is_port else _password(candidate)


def _token(candidate: _Candidate) -> str | None:
    return TOKEN if values.is_token(candidate.value) and values.is_random(candidate.value) else None


def _header(candidate: _Candidate) -> str | None:
    if "authorization" in (candidate.lead + candidate.head.lower()):
        return TOKEN if values.is_token(candidate.value) else None
    return _token(candidate) if len(candidate.value) >= 16 else None


def _cookie(candidate: _Candidate) -> str | None:
    in_cookie = "cookie" in candidate.lead or candidate.lead.endswith("; ")
    signs_url = candidate.head.lower().startswith("sig") and candidate.lead.endswith(
        ("&", "?", "-")
    )
    return TOKEN if (in_cookie or signs_url) and values.is_token(candidate.value) else None


@dataclass(frozen=True, slots=True)
class _Rule:
    pattern: str
    judge: Callable[[_Candidate], str | None]
    hints: tuple[str, ...] = ("",)  # The pattern runs only on text that has one of these.


_RULES = (
    _Rule(_ASSIGNMENT, _assigned),
    _Rule(_SENTENCE, _said),
    _Rule(_LOGIN, _login),
    _Rule(_PHRASE, _passphrase, ("password", "phrase", "mnemonic")),
    _Rule(_URL, _in_url),
    _Rule(_URL_TOKEN, _token),
    _Rule(_HEADER, _header, ("bearer", "basic", "authorization")),
    _Rule(_COOKIE, _cookie),
    _Rule(_COMMAND, _in_command, (" -p", " -a ", " -u", "--user", "identified ", "requirepass")),
)
_PATTERNS = {rule: re.compile(rule.pattern, re.VERBOSE) for rule in _RULES}


def find_in_context(text: str) -> Iterator[Found]:
    # This is the one letter whose lowercase is longer, which would shift every offset.
    lowered = text.replace("İ", "i").lower()
    for rule, pattern in _PATTERNS.items():
        if not any(hint in lowered for hint in rule.hints):
            continue
        position = 0
        while match := pattern.search(lowered, position):
            start, end = match.span(match.lastgroup or 0)
            candidate = _Candidate(
                lead=lowered[max(match.start() - _LEAD_CHARS, 0) : match.start()],
                head=text[match.start() : start],
                value=text[start : min(end, start + JUDGED_CHARS)],
                quoted=match.lastgroup == "quoted",
                ends_clause=_CLAUSE_END.match(text, end, end + _LEAD_CHARS) is not None,
            )
            if kind := rule.judge(candidate):
                yield Found(start, end, kind)
                position = end
            else:
                # A rejected value may hold a secret of its own, as in token=a,password=b.
                position = max(match.start() + 1, end - JUDGED_CHARS)
