"""The demo's project: its scene in patches, with the forest's map to compare labels with."""

from pathlib import Path

from landloom.project.project import Project
from landloom.project.store import DATABASE

_NAME, _PATCH_SIZE = "Virginia coast", 16


def demo_project(folder: Path) -> None:
    """Make a project of the folder that `demo` filled. One that is there keeps its labels."""
    exists = (folder / DATABASE).exists()
    with Project(folder) if exists else Project.create(folder, folder / "legend.csv") as project:
        if not project.datasets():
            project.add(
                folder / "imagery",
                encoder="filters",
                size=_PATCH_SIZE,
                dataset=_NAME,
                predictions=str(folder / "map.tif"),
            )
            project.imagery.change(project.imagery.all()[-1].id, _NAME)
