"""The demo's project: its scene in patches, the forest's map, and two campaigns under way."""

from pathlib import Path

from landloom.project.demonstration.campaigns import add_campaigns
from landloom.project.project import Project
from landloom.project.store import DATABASE

_NAME, _PATCH_SIZE = "Virginia coast", 16


def demo_project(folder: Path) -> None:
    """Make a project of the folder that `demo` filled. One that is there keeps what it holds."""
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
        scenes = project.imagery.find(sorted((folder / "imagery").glob("*.tif")))
        if scenes and not project.campaigns.all():
            add_campaigns(project, scenes[0].id)
