import shutil

import pytest

from afterword.capture import clones, gaps
from afterword.repo import identity


@pytest.fixture
def see(vault):
    def look(folder):
        identity._ask_git.cache_clear()  # As after a restart.
        place = identity.locate(str(folder))
        clones.notice(vault, place)
        return place.project

    return look


def test_a_folder_stays_one_project_as_it_gains_git_a_commit_and_remotes(world, vault, see):
    folder = world.root / "plain"
    folder.mkdir()
    seen = [see(folder)]
    for step in (
        "init",
        "commit --allow-empty -m one",
        "commit --allow-empty --amend -m two",
        "remote add origin git@example.com:acme/old.git",
        "remote set-url origin git@example.com:acme/new.git",
    ):
        world.git(*step.split(), cwd=folder)
        seen.append(see(folder))
    assert len(set(seen)) == 5
    assert set(vault.projects.group(seen[0])) == set(seen)
    assert vault.projects.group(seen[0])[0] == "example.com/acme/new"


def test_two_copies_of_a_template_do_not_meet_through_its_root_commit(world, vault, see):
    copy = shutil.copytree(world.repo, world.root / "copy")
    assert see(world.repo) == see(copy)
    for folder in (world.repo, copy):
        world.git("remote", "add", "origin", f"https://example.com/{folder.name}", cwd=folder)
    assert see(world.repo) not in vault.projects.group(see(copy))


def test_another_repository_at_the_same_path_is_another_project(world, vault, see):
    old = see(world.make_repo("api", "https://example.com/work/api"))
    shutil.rmtree(world.root / "work/api")
    assert old not in vault.projects.group(see(world.make_repo("api", "https://example.com/b/api")))


def test_what_was_separated_is_not_joined_again(world, vault, see):
    old = see(world.repo)
    world.git("remote", "add", "origin", "https://example.com/a")
    see(world.repo)
    vault.records.add(vault.projects.separating(old))
    world.git("remote", "remove", "origin")
    see(world.repo)
    world.git("remote", "add", "origin", "https://example.com/a")
    assert vault.projects.group(see(world.repo)) == ("example.com/a",)


def test_a_pause_follows_a_new_identity(world, vault, see):
    gaps.begin(vault, "paused", see(world.repo))
    world.git("remote", "add", "origin", "https://example.com/a")
    assert gaps.paused(vault, see(world.repo))
    assert len(vault.paths.paused.read_text().split()) == 2
