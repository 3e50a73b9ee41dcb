"""The commands that make a project, and keep it safe."""

import landloom
from landloom.cli import options as o
from landloom.cli.present import report


def init(folder: o.Folder, legend: o.LegendSource = None, as_json: o.Json = False) -> None:
    """Make a project."""
    landloom.Project.create(folder, legend).close()
    lines = [
        f"Project: {folder}",
        f"Next: landloom add {folder} IMAGERY, or add it in the app: landloom serve {folder}",
    ]
    report({"project": folder}, lines, as_json)
