"""The real `afterword ui`, and a script that visits it."""

import subprocess
from contextlib import contextmanager
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from harness.world import PROGRAM


@contextmanager
def serving(world, cwd=None):
    """The address that the command prints."""
    command = [PROGRAM, "ui", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=cwd or world.repo, env=world.env, **pipes) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def visitor(address):
    """A function from a path, and perhaps a form, to a page. It keeps cookies, and runs nothing."""
    opener, base = build_opener(ProxyHandler({}), HTTPCookieProcessor()), address.split("/?")[0]
    opener.open(address, timeout=600).close()

    def visit(path, form=None):
        with opener.open(base + path, form and form.encode(), timeout=600) as response:
            return response.read().decode()

    return visit
