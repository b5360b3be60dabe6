"""The server as a process: how it starts and ends."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness.world import PROGRAM
from tests.support.agent import agent


def converse(world, tool):
    """One session, which ends as hosts end it: by closing the server's input."""
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, "mcp"], cwd=world.repo, env=world.env, **pipes) as server:

        def send(method, **fields):
            message = {"jsonrpc": "2.0", "method": method, **fields}
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in fields else None

        try:
            send("initialize", id=1, params=hello)
            send("notifications/initialized")
            result = send("tools/call", id=2, params={"name": tool, "arguments": {}})
            assert not result.get("isError"), result
            server.stdin.close()
            assert server.wait(60) == 0
        finally:
            server.kill()


def test_a_server_ends_with_its_input_and_leaves_one_daemon_at_most(world):
    """P1"""
    for _ in range(2):
        converse(world, "status")
        assert len(world.daemons()) == 1
        assert world.kill()
    assert world.daemons() == []


def test_servers_and_hooks_that_race_on_an_empty_home_share_one_vault(world):
    """P29"""
    sessions = [world.session(warm=False) for _ in range(3)]
    with ThreadPoolExecutor(6) as threads:
        racing = [threads.submit(converse, world, "list_memories") for _ in sessions]
        racing += [threads.submit(s.turn, f"Question {n}") for n, s in enumerate(sessions)]
    for each in racing:
        each.result()
    assert sorted(world.texts()) == [f"Question {n}\n\nDone." for n in range(3)]
    assert len(world.daemons()) == 1


def test_text_comes_back_unchanged_under_an_ascii_locale_and_after_a_crash(world):
    """P64"""
    world.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    text = "Hóa đơn giữ số không ở đầu. Счета хранятся строками."
    with agent(world, world.make_repo("cảng")) as tools:
        id = tools.add(text)
        assert world.kill()
        assert text in tools.call("read_memory", id=id)
        assert text in tools.call("search_memory", query="Счета")
        assert "cảng" in tools.call("status")
