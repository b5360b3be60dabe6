"""The tools over HTTP, through the official client."""

import asyncio
import subprocess
from contextlib import contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness.world import PROGRAM

TOKEN = "made-up-" * 3


@contextmanager
def serving(world, *options, projects=1):
    command = [PROGRAM, "mcp", "--http", *options]
    environment = world.env | {"AFTERWORD_MCP_TOKEN": TOKEN}
    with subprocess.Popen(
        command, cwd=world.repo, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield [server.stdout.readline().strip() for _ in range(projects)]
        finally:
            server.terminate()


def use(url, *calls):
    """The tools' names, then each call's text, with a mark on errors."""

    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            names = {tool.name for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            return [names, *("ERROR " * r.is_error + r.content[0].text for r in results)]

    return asyncio.run(session())


def test_a_remote_agent_reaches_the_named_projects_and_nothing_else(world):
    lantern, secret = world.make_repo("lantern"), world.make_repo("secret")
    world.configure(agents_see_all_projects=True)
    world.run("remember", "Deploys go out on Tuesdays.")
    world.run("remember", "Deploys go out on Fridays.", cwd=lantern)
    hidden = [
        world.json("remember", "Deploys go out on Sundays.", cwd=secret)["id"],
        world.json("remember", "--personal", "Deploys go out on Mondays at home.")["id"],
    ]
    search = "search_memory", {"query": "when do deploys go out?"}
    with serving(world, "--project", world.repo, "--project", lantern, projects=2) as (
        first,
        second,
    ):
        names, *allowed = use(
            first,
            search,
            ("add_memory", {"text": "Deploys go out on Thursdays at home."}),
            ("list_memories", {}),
            ("memory_health", {}),
        )
        assert len(names) == 13
        assert "Tuesdays" in allowed[0]
        assert not any(
            word in "".join(allowed) for word in ("ERROR", "Fridays", "Sundays", "Mondays")
        )
        assert "Fridays" in use(second, search)[1]
        _, *refused = use(
            first,
            ("search_memory", {"query": "deploys", "all_projects": True}),
            ("add_memory", {"text": "Always use tabs.", "scope": "personal"}),
            *(("read_memory", {"id": id}) for id in hidden),
            *(("forget_memory", {"id": id, "confirm": True}) for id in hidden),
        )
        assert [text[:5] for text in refused] == ["ERROR"] * 6

        bearer = {"Authorization": f"Bearer {TOKEN}"}
        assert httpx2.post(f"{first}/secret", headers=bearer).status_code == 404
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert {httpx2.post(url, headers=headers).status_code for url in (first, second)} == {
                401
            }
    assert len(world.json("list", "--all-projects")) == 5


def test_a_read_only_server_changes_nothing(world):
    with serving(world, "--read-only") as [url]:
        names, saved = use(url, ("add_memory", {"text": "Deploys go out on Tuesdays."}))
    assert names == {
        "search_memory",
        "list_memories",
        "read_memory",
        "recall_entity",
        "memory_health",
        "status",
    }
    assert saved.startswith("ERROR")
    assert world.json("list") == []


def test_bad_options_are_refused_before_anything_listens(world):
    assert "add --http" in world.fails("mcp", "--read-only")
    assert "no folder" in world.fails("mcp", "--http", "--project", "missing")
    assert "easy to guess" in world.fails("mcp", "--http", env={"AFTERWORD_MCP_TOKEN": "short"})
