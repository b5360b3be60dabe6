import pytest

from afterword.protocol.notes import IndexProject

ASKED = "Which port does the preview server listen on?"


@pytest.fixture
def ports(desk):
    desk.write({f"packages/{name}/package.json": "{}" for name in ("api", "web")})
    desk.write({f"packages/{name}/src/main.ts": "go()\n" for name in ("api", "web")})
    desk.sh("git add -A && git commit -qm packages")
    api = desk.session("packages/api/src").turn(ASKED, "The preview server listens on port 8000.")
    web = desk.session().turn(
        ASKED, "The preview server now listens on port 3000.", edits=["packages/web/src/main.ts"]
    )
    return {"api": api, "web": web}


@pytest.mark.parametrize(("own", "other"), [("api", "web"), ("web", "api")])
def test_a_sessions_own_package_goes_first_and_another_says_so(desk, ports, own, other):
    first, second = desk.ask(ASKED, f"packages/{own}")
    assert f"{ports[own][:8]}]" in first
    assert f"{ports[other][:8]}, from another package, `packages/{other}`]" in second
    assert desk.found(ASKED, folder=f"packages/{own}") == [ports[own], ports[other]]


def test_a_session_at_the_root_is_in_the_package_that_it_edits(desk, ports):
    assert "another package" not in "".join(desk.ask(ASKED))
    session = desk.session()
    session.turn("Go on.", edits=["packages/api/src/main.ts"])
    lines = session.prompt(ASKED).split("\n")[2:-1]
    assert ["another package" in line for line in lines] == [False, True]


def test_digests_are_per_package(desk, ports):
    for name, runner in (("api", "jest"), ("web", "vitest")):
        desk.write({f"packages/{name}/package.json": f'{{"scripts": {{"test": "{runner}"}}}}'})
    desk.call(IndexProject)
    for name, runner in (("api", "jest"), ("web", "vitest")):
        assert runner in desk.ask("How do I run the tests?", f"packages/{name}")[0]
