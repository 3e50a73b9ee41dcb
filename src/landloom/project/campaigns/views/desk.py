"""A task, with the materials that someone may see it in."""

from functools import cached_property

from PIL import Image

from landloom.errors import NotFoundError
from landloom.project.campaigns.sights import Sight
from landloom.project.campaigns.views.pictures import framed, ground_picture, photograph
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.sources import Sources
from landloom.project.entries import Entries

_GAME_PHOTOGRAPH = 1_024


class Desk:
    """Everything that is shown with one sight."""

    def __init__(self, entries: Entries, sight: Sight) -> None:
        self.sight = sight
        self.sources = Sources(entries, sight.campaign.plan.materials, sight.materials)

    @cached_property
    def plot(self) -> Plot:
        sight = self.sight
        if sight.lon is None or sight.lat is None:
            raise NotFoundError("This task has no place on the ground.")
        return Plot.at(sight.lon, sight.lat, sight.campaign.plan.plot_metres, sight.outline)

    def picture(self) -> Image.Image:
        """Return the photograph, or else the best imagery, with the red box."""
        if self.sight.picture:
            folder = self.sight.campaign.folder
            return framed(photograph(folder, self.sight.picture, _GAME_PHOTOGRAPH))
        return ground_picture(self.sources, self.plot)
