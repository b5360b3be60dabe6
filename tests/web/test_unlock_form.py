"""The unlock form, in a real browser."""

import http.client
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from harness.world import PROGRAM, eventually

PASSWORD = "correct & hörse+battery"


@pytest.fixture
def locked(world):
    world.run("remember", "Invoices are numbered by year.")
    world.run("password", "--password-stdin", stdin=PASSWORD)
    world.run("lock")
    return world


@contextmanager
def form(world):
    """The command and its address, once it has asked a stand-in for the browser to open that."""
    browser, opened = world.root / "browser", world.root / "opened"
    browser.write_text(f'#!/bin/sh\necho noise; echo "$1" > {opened}\n')
    browser.chmod(0o700)
    command, env = [PROGRAM, "unlock", "--browser"], world.env | {"BROWSER": str(browser)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=world.repo, env=env, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            eventually(lambda: opened.exists() and opened.read_text().strip() == address)
            yield process, address
        finally:
            process.kill()


def send(address, method="GET", path=None, body=None, **headers):
    url = urlsplit(address)
    with closing(http.client.HTTPConnection(url.netloc, timeout=60)) as connection:
        connection.request(method, path or f"/?{url.query}", body, headers)
        return connection.getresponse()


def test_the_form_unlocks_once_and_then_is_gone(locked, browser):
    with form(locked) as (process, address), browser.new_page() as page:
        page.set_default_timeout(120_000)
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        assert page.evaluate("getComputedStyle(document.forms[0]).display") == "grid"
        for typed, answer in (("<b>wrong</b> one", "Wrong password"), (PASSWORD, "Unlocked")):
            assert locked.status().locked
            page.get_by_label("Master password").fill(typed)
            page.get_by_role("button", name="Unlock").click()
            expect(page.locator("main")).to_contain_text(answer)
            assert "wrong</b>" not in page.content()
            assert page.url == address
        assert not [text for text in complaints if "Content Security Policy" in text]
        assert (process.stdout.read(), process.wait(60)) == ("Unlocked.\n", 0)
    assert locked.texts() == ["Invoices are numbered by year."]
    assert PASSWORD.encode() not in locked.stored_bytes()
    assert locked.run("unlock", "--browser").stdout == "The vault is not locked.\n"


def test_the_form_refuses_strangers_and_closes_when_unlocked_another_way(locked):
    """P51, P52"""
    right = "password=correct+%26+h%C3%B6rse%2Bbattery"
    with form(locked) as (process, address):
        refused = [
            send(address, path="/"),
            send(address, path="/?token=%C3%A9"),
            send(address, path="/static/style.css"),
            send(address, Host="rebound.example"),
            send(address, "POST", "/", right),
            send(address, "POST", body=right, Origin="http://elsewhere.example"),
            send(address, "POST", body=right, Origin="null"),
        ]
        assert {response.status for response in refused} == {403}
        assert send(address, "POST", **{"Content-Length": "9999999"}).status == 413
        assert send(address, "POST", body=b"\xff=").status == 400
        assert locked.status().locked
        for response in (send(address), refused[0]):
            assert response.getheader("Cache-Control") == "no-store"
            assert "default-src 'none'" in response.getheader("Content-Security-Policy")
        locked.run("unlock", "--password-stdin", stdin=PASSWORD)
        assert process.wait(60) == 0
