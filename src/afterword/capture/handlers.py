"""Pausing and resuming."""

from afterword.capture import gaps
from afterword.errors import AfterwordError
from afterword.memory import Place
from afterword.protocol.projects import Pause
from afterword.vault.store import Vault


def pause(request: Pause, vault: Vault, place: Place) -> str:
    project = "" if request.all_projects else place.project
    if request.paused:
        gaps.begin(vault, "paused", project)
    elif request.all_projects:
        for paused in gaps.paused_projects(vault):
            gaps.end(vault, "paused", paused)
    elif "" in gaps.paused_projects(vault):
        raise AfterwordError(
            "Afterword is paused everywhere; run `afterword resume --all-projects`."
        )
    else:
        gaps.end(vault, "paused", project)
    return "all projects" if request.all_projects else place.name
