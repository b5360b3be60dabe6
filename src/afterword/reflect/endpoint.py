"""A model behind an OpenAI-compatible address, such as Ollama's."""

import os
from functools import partial

import httpx2
import msgspec

from afterword.errors import AfterwordError
from afterword.privacy.printable import one_line
from afterword.reflect.reader import WAIT_SECONDS, Reader

KEY_VARIABLE = "AFTERWORD_MODEL_KEY"
_BATCH_TOKENS = 2_800  # Local servers often have room for 4,096, and silently cut the rest.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REMEDIES = {
    401: f"set {KEY_VARIABLE} to its API key",
    403: f"set {KEY_VARIABLE} to its API key",
    404: "check the address and --model",
    429: "that is its rate limit, so try again later",
}


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def reader(address: str, model: str, seconds: float = WAIT_SECONDS) -> Reader:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if not url.host:
        raise AfterwordError("That is no address; give one such as http://localhost:11434/v1.")
    if not model:
        raise AfterwordError("An address needs the name of a model too; give it with --model.")
    base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    url = url.copy_with(path=f"{base}/chat/completions")
    name = f"{model} at {url.scheme}://{url.netloc.decode()}"
    return Reader(name, partial(_ask, url, model, name, seconds), _BATCH_TOKENS)


def _ask(
    url: httpx2.URL, model: str, name: str, seconds: float, instructions: str, text: str
) -> str:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    key = os.environ.get(KEY_VARIABLE, "").strip()
    try:
        response = httpx2.post(
            url,
            json={"model": model, "messages": messages},
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=seconds,
            trust_env=url.host not in _LOOPBACK,  # What is for this machine goes to no proxy.
        )
    except httpx2.TimeoutException:
        raise AfterwordError(f"{name} did not answer in time; try a faster model.") from None
    except httpx2.HTTPError as error:
        cause = type(error).__name__  # Its message may repeat the key.
        raise AfterwordError(f"Cannot reach {name} ({cause}); check that it runs.") from None
    if not response.is_success:
        said = one_line(response.text.replace(key, "…") if key else response.text, 200)
        remedy = _REMEDIES.get(response.status_code, "try again later")
        raise AfterwordError(f"{name} answered {response.status_code} ({said}); {remedy}.")
    try:
        choices = msgspec.json.decode(response.content, type=_Completion).choices
    except ValueError:
        raise AfterwordError(f"{name} gave no chat completion; check the address.") from None
    return "".join(choice.message.content or "" for choice in choices[:1])
