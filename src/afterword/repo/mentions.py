"""The files and symbols that a text seems to name."""

import re

from afterword import limits

_SCANNED_CHARS = 12_000
_MOST_NAMES = 40

_SUFFIXES = frozenset(
    """astro bash bazel c cc cfg cjs clj cmake conf cpp cs css csv dart erl ex exs fs go gradle
    graphql h hpp hs html ini ipynb java jl js json jsonc jsx kt kts less lock lua m md mdx mjs ml
    mod nix php pl prisma properties proto ps1 py pyi r rb rs rst sass scala scss sh sql svelte
    swift tf toml ts tsx txt vue xml yaml yml zig""".split()
)
_PLAIN_FILES = frozenset("Makefile Dockerfile Justfile justfile Gemfile Procfile Rakefile".split())
_PRODUCTS = re.compile(r"(?:Node|Next|Vue|Nuxt|React|Express|Three|D3|Chart)\.js")
_WORD = re.compile(r"(?:[\w@+./-]|(?<=/)\[|\](?=[/.]\w))+")
_QUOTED = re.compile(r"`([^`\n]{1,200})`")
_URL = re.compile(r"\b\w{2,10}://\S+")
_IDENTIFIER = re.compile(r"(?<![\w/-])([A-Za-z_]\w{2,79})(?![\w/-])(\(?)", re.ASCII)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")


def paths(text: str) -> list[str]:
    """As they are written: relative to some folder, or a file's name alone."""
    text = _scanned(text)
    spaced = [span for span in _QUOTED.findall(text) if " " in span and "/" in span.split(" ")[0]]
    words = (word.rstrip(".").removeprefix("./") for word in [*spaced, *_WORD.findall(text)])
    return list(dict.fromkeys(filter(_is_path, words)))[:_MOST_NAMES]


def symbols(text: str) -> list[str]:
    """Words that are quoted as code, are called, or are spelled as no prose is."""
    text = _scanned(text)
    quoted = {part for span in _QUOTED.findall(text) for part in re.split(r"\.|::", span)}
    text = _WORD.sub(lambda word: " " if has_suffix(word[0].rstrip(".")) else word[0], text)
    found = (
        name
        for name, called in _IDENTIFIER.findall(text)
        if called or name in quoted or is_compound(name)
    )
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def is_compound(symbol: str) -> bool:
    return bool(_COMPOUND.search(symbol))


def has_suffix(path: str) -> bool:
    """Whether it is a file by its name alone, wherever it may be."""
    stem, dot, suffix = (name := path.rpartition("/")[2]).rpartition(".")
    return name in _PLAIN_FILES or bool(stem and dot and suffix in _SUFFIXES)


def means(mention: str, path: str) -> bool:
    return path == mention or path.endswith(f"/{mention}")


def _is_path(word: str) -> bool:
    if len(word) > 300 or word.endswith("/") or _PRODUCTS.fullmatch(word):
        return False
    return "/" in word or has_suffix(word) or (word[:1] == "." and word[1:2].isalpha())


def _scanned(text: str) -> str:
    return _URL.sub(" ", limits.cut(text, _SCANNED_CHARS))
