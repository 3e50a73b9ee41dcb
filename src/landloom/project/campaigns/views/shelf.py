"""The background notes and the example gallery."""

from dataclasses import dataclass

from PIL import Image

from landloom.errors import NotFoundError
from landloom.project.campaigns.campaign import Campaign
from landloom.project.campaigns.materials import Material
from landloom.project.campaigns.sights import materials_of
from landloom.project.campaigns.views.pictures import SIDE, ground_picture, photograph
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.sources import Sources
from landloom.project.entries import Entries
from landloom.project.people.persons import Person


@dataclass
class Exhibit:
    """An example. `number` is its place in the campaign's list."""

    number: int
    code: int
    caption: str


@dataclass
class Shelf:
    """What someone has unlocked that is the same for every task."""

    materials: list[Material]
    background: str
    examples: list[Exhibit]


def shelf_of(campaign: Campaign, person: Person) -> Shelf:
    """Return the notes and examples that someone may see."""
    materials, unlocked = campaign.plan.materials, materials_of(campaign, person)
    examples = [
        Exhibit(number, example.code, example.caption)
        for number, example in enumerate(materials.examples if "examples" in unlocked else ())
        if example.picture or None not in (example.lon, example.lat)
    ]
    return Shelf(unlocked, materials.background if "background" in unlocked else "", examples)


def example_picture(
    entries: Entries, campaign: Campaign, person: Person, number: int
) -> Image.Image:
    """Draw an example: its own picture, or its place as a task there would look."""
    materials, unlocked = campaign.plan.materials, materials_of(campaign, person)
    if "examples" in unlocked and number < len(materials.examples):
        example = materials.examples[number]
        if example.picture:
            return photograph(campaign.folder, example.picture, SIDE)
        if example.lon is not None and example.lat is not None:
            plot = Plot.at(example.lon, example.lat, campaign.plan.plot_metres)
            return ground_picture(Sources(entries, materials, unlocked), plot)
    raise NotFoundError("There is no such example, or you have not unlocked it yet.")
