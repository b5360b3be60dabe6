from afterword.protocol.projects import ListProjects


def test_projects_of_one_second_are_listed_the_latest_first(make_local):
    local, names = make_local(), ["shop", "blog", "wiki", "api", "docs", "site"]
    for at, name in enumerate(names):
        local.turn("Which theme?", "Zinc.", project=name, session=name, time=1.78e9 + at / 10)
    assert [project.name for project in local.call(ListProjects())] == names[::-1]
