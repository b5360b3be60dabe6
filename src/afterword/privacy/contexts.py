"""Find secrets that only their surroundings give away: a name, a sentence, a URL, a flag.

Patterns run on a lowercase copy and start with literal text, which lets `re` skip ahead quickly.
Whatever can fail after a repeat is bounded, so time stays linear.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from afterword.privacy import values
from afterword.privacy.found import PASSWORD, TOKEN, Found

# A value is judged by this many characters, and so much of a rejected one is searched again.
_JUDGED_CHARS = 200
_LEAD_CHARS = 40


@dataclass(frozen=True, slots=True)
class _Candidate:
    lead: str  # What comes before the match, in lowercase.
    head: str  # The match as far as the value, as written.
    value: str
    quoted: bool
    ends_clause: bool


_Judge = Callable[[_Candidate], str | None]

_VALUE = r"""
    (?: (?P<quote>\\?["'`]|[“‘]) (?![\s,)]|\+\s)
        (?P<quoted>[^\n]{1,200}?) (?<!\\) (?:(?P=quote)|[”’](?!\w))
      | (?:\\?["'`]|\*\*(?=\w))? (?P<bare>[^\s"'`\\=][^\s"'`]*?)
        (?= (?:\*\*)?[.,;:)\]}]{0,4}(?:[\s"'`]|\Z|\\[n"]) | [;&,][a-z_][\w ]{0,30}= | </
          | [，。、；] ) )
"""
_KEYWORD = r"""
    (?:pass(?:word|wd|phrase|code|)|pwd?|psk|pin|secret|token|key|credentials?|auth|cvv|cvc)
"""
_ASSIGNMENT = rf"""
    {_KEYWORD} (?:[_-]?(?:[0-9]{{1,2}}|base|value|prod|production|staging|dev|live|old|new|b64))?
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
        (?:[ ](?:is|was|(?:should|will|must)[ ]be|to)|['’]s|:)
        (?:[ ](?:now|still|just|currently|(?:set|changed|reset)[ ]to))? :? )?
    [ ] {_VALUE}
"""
_PHRASE = r"""
    (?:pass(?:word|phrase)|phrase(?<=seed[ ]phrase)|phrase(?<=recovery[ ]phrase)|mnemonic)
    (?:[ ]is:?|:)[ ] (?P<bare>[a-z]{3,12}(?:[ ][a-z]{3,12}){3,23}) (?=[.,;\n]|\Z)
"""
_URL = r"""
    :// [^\s:/@"'<>]{0,100} : (?![0-9]{1,5}[/?,]) (?P<bare>[^\s"'`]{1,2000}?)
    @ (?=[\w\[$%{<][^\s@/"'`,]{0,255}+(?!@)|/)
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
    (?: (?:mysql|mariadb)[^\n|;]{{0,200}}?[ ]-p
      | (?:sshpass|mongo|docker[ ]login|podman[ ]login|az[ ]login|sqlcmd)[^\n|;]{{0,200}}?[ ]-p[ ]?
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
_CLAUSE_END = re.compile(r"""[.,;!"'`]*+(?:[ \t]*+(?:\n|\Z|\#)|(?<=[.,;!])\s| (?:and|but|so) )""")


def _named(candidate: _Candidate, *, even_a_word: bool) -> str | None:
    """Judge a value by what its name claims that it is."""
    lead, value = candidate.lead, candidate.value
    name = re.split("[^a-z]", candidate.head.lower(), maxsplit=1)[0]
    if not candidate.quoted and values.is_code(value):
        return None
    starts_word = not lead[-1:].isalpha() or candidate.head[:2].istitle()
    if name in ("pin", "cvv", "cvc"):
        return PASSWORD if starts_word and re.fullmatch("[0-9]{4,8}", value) else None
    if name in ("pass", "pw", "pwd", "psk"):
        if not (starts_word or lead.endswith(("db", "pg"))):
            return None
        # Alone, these are also a test result and a working directory.
        even_a_word = even_a_word and lead.endswith("_")
        if not even_a_word and not re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]{2}", value):
            return None
        return PASSWORD if values.is_password(value, even_a_word=even_a_word) else None
    if name.startswith("pass"):
        return PASSWORD if values.is_password(value, even_a_word=even_a_word) else None
    if _PUBLIC.search(lead):
        return None
    if name.startswith("key") and not _SECRET_KEY.search(lead):
        return TOKEN if _is_surely_a_key(candidate) else None
    if values.is_token(value):
        return TOKEN
    # People make up their own signing secrets, as they do passwords.
    made_up = name.startswith("secret") or lead.endswith("secret_")
    if made_up and even_a_word and candidate.head.isupper() and len(value) >= 8:
        return TOKEN if values.is_password(value, even_a_word=True) else None
    return None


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
    setting = head.endswith(">") or (
        head.endswith("=")
        and (
            head.isupper()
            or candidate.ends_clause
            or bool(re.search(r"[;?&]\Z|--", candidate.lead))
        )
    )
    line_of_yaml = (
        head.endswith(": ")
        and candidate.ends_clause
        and re.search(r"(?:\A|\n)[ \t-]*[\w.]*\Z", candidate.lead) is not None
        and not values.describes(candidate.value)
    )
    return _named(candidate, even_a_word=candidate.quoted or setting or line_of_yaml)


def _said(candidate: _Candidate) -> str | None:
    head, value = candidate.head.lower(), candidate.value
    if head.startswith(("phrase", "mnemonic")) or value.startswith(("-", "(")):
        return None
    if re.search(r"(?<![\w-])--[a-z-]*\Z", candidate.lead) and head.count(" ") == 1:
        return _named(candidate, even_a_word=candidate.quoted or candidate.ends_clause)
    if re.search(r"(?:\b(?:is|was|be|now|still)|(?:set|changed) to|['’]s):? \W*\Z", head):
        word = candidate.ends_clause and not values.describes(value) and "_" not in value
        return _named(candidate, even_a_word=word or (candidate.quoted and "`" not in head))
    if head.startswith("password ") and head.endswith("'") and candidate.lead.endswith("with "):
        return _named(candidate, even_a_word=True)
    # With no verb to point at it, only a value that could be nothing else counts.
    if head.startswith("password"):
        mixed = re.search(r"[A-Za-z]{2}.*\d|\d.*[A-Za-z]{2}", value)
        plain = re.fullmatch(r"[a-z0-9]+(?:[_/=-][a-z0-9]+)+|[A-Z]+-\d+|[0-9a-f]{7,40}", value)
        sure = mixed and not plain and len(value) >= 6
    else:
        sure = len(value) >= 16 and values.is_random(value) and not head.startswith("pass ")
    return _named(candidate, even_a_word=False) if sure else None


def _passphrase(candidate: _Candidate) -> str | None:
    first = candidate.value.split()[0]
    if first.endswith(("ed", "ing", "ly")) and candidate.value.count(" ") < 11:
        return None
    return _password(candidate)


def _password(candidate: _Candidate) -> str | None:
    return PASSWORD if values.is_password(candidate.value, even_a_word=True) else None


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
    return _token(candidate) if in_cookie or signs_url else None


_RULES: list[tuple[re.Pattern[str], _Judge]] = [
    (re.compile(pattern, re.VERBOSE), judge)
    for pattern, judge in (
        (_ASSIGNMENT, _assigned),
        (_SENTENCE, _said),
        (_PHRASE, _passphrase),
        (_URL, _password),
        (_URL_TOKEN, _token),
        (_HEADER, _header),
        (_COOKIE, _cookie),
        (_COMMAND, _password),
    )
]


def find_in_context(text: str) -> Iterator[Found]:
    # This is the one letter whose lowercase is longer, which would shift every offset.
    lowered = text.replace("İ", "i").lower()
    for pattern, judge in _RULES:
        position = 0
        while match := pattern.search(lowered, position):
            start, end = match.span(match.lastgroup or 0)
            candidate = _Candidate(
                lead=lowered[max(match.start() - _LEAD_CHARS, 0) : match.start()],
                head=text[match.start() : start],
                value=text[start : min(end, start + _JUDGED_CHARS)],
                quoted=match.lastgroup == "quoted",
                ends_clause=_CLAUSE_END.match(text, end, end + _LEAD_CHARS) is not None,
            )
            if kind := judge(candidate):
                yield Found(start, end, kind)
                position = end
            else:
                position = max(match.start() + 1, end - _JUDGED_CHARS)
