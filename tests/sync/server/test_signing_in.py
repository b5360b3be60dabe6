"""Invitations, passwords, two-factor and the device flow."""

import os
import pty
import subprocess
import time

import httpx2
import pyotp
from playwright.sync_api import expect, sync_playwright

from afterword.sync.messages.accounts import DEVICE_GRANT
from harness.server import PASSWORD, Server
from harness.world import PROGRAM
from tests.support.programs import require

ACCOUNT_PASSWORD = "not the mäster password"


def test_chromium_sets_up_two_factor_and_signs_a_device_in(server, world):
    chromium, user = require("chromium"), server.user()
    command = [PROGRAM, "login", server.url, "--password-stdin", "--no-browser"]
    world.run("remember", "Deploys are on Tuesdays.")
    keyboard, terminal = pty.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        open(keyboard, "w") as typing,
        subprocess.Popen(command, cwd=world.repo, env=world.env, text=True, **pipes) as login,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.set_default_timeout(120_000)
            complaints = []
            page.on("console", lambda message: complaints.append(message.text))

            def submit(outcome, **fields):
                for name, text in fields.items():
                    page.locator(f"#{name}").fill(text)
                with page.expect_navigation():
                    page.get_by_role("button").click()
                expect(page.locator("main")).to_contain_text(outcome, timeout=120_000)

            page.goto(server.url + user.invitation)
            totp = pyotp.TOTP(page.locator("#secret").inner_text())
            submit("code is wrong", password=ACCOUNT_PASSWORD, code="12345")
            submit("account is ready", password=ACCOUNT_PASSWORD, code=(used := totp.now()))
            assert page.goto(server.url + user.invitation).status == 401

            shown, address = login.stderr.readline(), login.stderr.readline().strip()
            page.goto(address)
            assert page.get_by_label("Device code").input_value() in shown
            expect(page.locator("main")).to_contain_text("not your master password")
            who = {"name": user.name, "password": ACCOUNT_PASSWORD}
            for code in ("", used):
                submit("is wrong", **who, code=code)
            submit("Device approved", **who, code=totp.at(int(time.time()) + 30))
            assert not [text for text in complaints if "Content Security Policy" in text]
            # No to everything, no to personal notes, yes to the project.
            print(PASSWORD, "n", "n", "y", sep="\n", file=typing, flush=True)
            printed = login.communicate(timeout=120)[0]
        finally:
            os.close(terminal)
            login.kill()
    assert login.returncode == 0
    assert "AGE-SECRET-KEY-1" in printed
    assert "0 turns, 1 note" in printed.partition("This would be uploaded")[2]
    assert [offer["synced"] for offer in world.json("sync", "list")["projects"]] == [False, True]
    assert "In sync" in world.run("sync").stdout
    assert user.stored() == 1
    assert "off  breakwater" in world.run("sync", "off").stdout
    assert f"{user.name} at {server.url}" in world.run("status").stdout
    assert [(d["kind"], d["current"]) for d in world.json("devices")][1] == ("device", True)
    world.run("logout")
    assert server.query("SELECT kind FROM credentials WHERE account = %s", user.name) == [("key",)]


def test_sign_in_tells_nothing_apart_and_is_limited_across_copies(server):
    user = server.user()
    with Server(server.database) as copy, httpx2.Client(trust_env=False, timeout=120) as http:

        def sign_in(at, name=user.name, password=ACCOUNT_PASSWORD, page="/account", **more):
            return http.post(at.url + page, data={"name": name, "password": password} | more)

        def collect(grant):
            form = {"grant_type": DEVICE_GRANT, "device_code": grant["device_code"]}
            return http.post(f"{copy.url}/oauth/token", data=form).json()

        assert sign_in(server, password="short", page=user.invitation).status_code == 400
        assert sign_in(server, page=user.invitation).status_code == 200
        assert sign_in(copy).headers["location"].startswith("./setup?token=")

        grant, late = (
            http.post(f"{server.url}/oauth/device", data={"name": "<b>laptop"}).json() for _ in "12"
        )
        assert collect(grant)["error"] == "authorization_pending"
        assert "&lt;b&gt;laptop" in sign_in(copy, page="/device", user_code=grant["user_code"]).text
        assert collect(grant)["token_type"] == "Bearer"
        assert collect(grant)["error"] == "expired_token"
        server.query("UPDATE grants SET expires = now()")
        assert sign_in(copy, page="/device", user_code=late["user_code"]).status_code == 400

        unknown = sign_in(server, name="nobody")
        for at in (server, copy) * 5:
            wrong = sign_in(at, password="a wrong guess")
            assert (wrong.status_code, wrong.text) == (401, unknown.text)
        assert [sign_in(at).status_code for at in (server, copy)] == [429, 429]
        server.query("UPDATE attempts SET expires = now()")
        assert sign_in(copy).status_code == 303
