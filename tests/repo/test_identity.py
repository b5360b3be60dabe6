import shutil

import pytest

from afterword.repo.identity import locate, remote_identity


def project(folder):
    return locate(str(folder)).project


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "ssh://git@Example.COM:2222/acme/shop.git",
        "ssh://git@ssh.example.com:443/acme/shop.git",
        "https://example.com/acme/shop/",
        "https://dev:p@ss/word@example.com/acme/shop.git",
        "https://example.com/acme/shop.git?token=abc",
        "git://example.com/acme/shop.git/",
    ],
)
def test_every_spelling_of_a_remote_agrees(url):
    assert remote_identity(url) == "example.com/acme/shop"


@pytest.mark.parametrize("url", ["/srv/shop.git", "../shop", "file:///srv/shop", "./a:b"])
def test_a_local_path_is_no_remote(url):
    assert remote_identity(url) is None


def test_repositories_of_one_name_are_two_projects(world):
    """P24."""
    assert project(world.make_repo("work/api")) != project(world.make_repo("hobby/api"))


def test_forks_with_one_root_commit_are_two_projects(world):
    fork = shutil.copytree(world.repo, world.root / "fork")
    world.git("remote", "add", "origin", "https://example.com/acme/shop")
    world.git("remote", "add", "origin", "https://example.com/dev/shop", cwd=fork)
    assert project(world.repo) != project(fork)


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/shop.git"])
def test_subfolders_worktrees_links_and_clones_share_one_project(world, remote):
    """P20, P25."""
    repo = world.make_repo("shop", remote)
    (repo / "src/deep").mkdir(parents=True)
    (world.root / "link").symlink_to(repo / "src")
    world.git("worktree", "add", world.root / "tree", cwd=repo)
    world.git("clone", repo, world.root / "clone", cwd=repo)
    others = [world.root / name for name in ("link", "tree", "clone")]
    assert {project(f) for f in (repo / "src/deep", repo / "gone", *others)} == {project(repo)}
    assert locate(str(world.root / "tree")).name == "shop"


def test_a_folder_outside_git_is_known_by_its_real_path(world):
    """P27."""
    (world.root / "link").symlink_to(world.home)
    assert project(world.root / "link") == project(f"{world.home}/") == f"path:{world.home}"


def test_a_place_knows_its_branch_and_commit_packed_or_detached(world):
    commit = world.git("rev-parse", "HEAD")
    for step, branch in (("status", "main"), ("pack-refs --all", "main"), ("switch --detach", "")):
        world.git(*step.split())
        place = locate(str(world.repo))
        assert (place.branch, place.commit) == (branch, commit)
