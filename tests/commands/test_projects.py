def test_projects_are_listed_joined_and_separated(world):
    work = world.make_repo("work/api", "https://dev:hunter2@example.com/work/api.git")
    hobby = world.make_repo("hobby/api")
    world.session(work).prompt("At work.")
    world.session(hobby).prompt("At home.")
    world.settle()
    second, first = world.json("projects")
    assert (first["project"], first["turns"]) == ("example.com/work/api", 1)
    assert "hunter2" not in world.opened()
    assert "Several projects" in world.fails("projects", "join", "api")
    assert "no project or folder" in world.fails("projects", "join", "nothing")

    [joined] = world.json("projects", "join", hobby, cwd=work)
    assert (joined["aliases"], joined["turns"]) == ([second["project"]], 2)
    assert world.texts(hobby) == ["At work.", "At home."]
    assert "one project already" in world.fails("projects", "join", work, hobby)
    world.run("projects", "separate", hobby)
    assert world.texts(hobby) == ["At home."]


def test_a_pause_holds_here_or_everywhere_and_across_a_restart(world):
    here, there = world.session(), world.session(world.make_repo("other"))
    world.run("pause")
    world.stop()
    here.prompt("Paused here.")
    there.prompt("Not there.")
    assert "resume --all-projects" in world.run("pause", "--all-projects").stdout
    there.prompt("Paused everywhere.")
    assert "--all-projects" in world.fails("resume")
    world.run("resume", "--all-projects")
    here.prompt("Resumed.")
    assert world.texts() + world.texts(there.cwd) == ["Resumed.", "Not there."]


def test_a_join_keeps_the_targets_name_and_undo_takes_back_the_join_alone(world):
    old = world.make_repo("old-shop")
    world.run("remember", "Deploys go out on Tuesdays.")
    world.run("remember", "Prices include VAT.", cwd=old)
    world.run("projects", "join", old)
    [joined] = world.json("projects")
    assert (joined["name"], joined["notes"]) == ("breakwater", 2)
    assert world.json("undo")["action"] == "join"
    assert world.texts() == ["Deploys go out on Tuesdays."]
    assert world.texts(old) == ["Prices include VAT."]
