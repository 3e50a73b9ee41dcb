"""Landloom: from satellite imagery to a land-cover map that you can defend.

Names load on first use, so that importing this package, and `landloom --help`, are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from landloom.accuracy.reference import read_reference as read_reference
    from landloom.classifiers.model import Model as Model
    from landloom.classifiers.model import load_model as load_model
    from landloom.crowd.reading import read_ratings as read_ratings
    from landloom.errors import LandloomError as LandloomError
    from landloom.geodata.class_maps import open_map as open_map
    from landloom.geodata.labels import read_labels as read_labels
    from landloom.geodata.legends import read_legend as read_legend
    from landloom.geodata.windows import Execution as Execution
    from landloom.imagery import Image as Image
    from landloom.imagery import open_image as open_image
    from landloom.imagery import open_series as open_series
    from landloom.legend import LandClass as LandClass
    from landloom.legend import Legend as Legend
    from landloom.manifold.vectors import read_vectors as read_vectors
    from landloom.project import Project as Project
    from landloom.project.backups import backup as backup
    from landloom.project.backups import restore as restore
    from landloom.project.campaigns.results.exporting import export_campaign as export_campaign
    from landloom.project.campaigns.setup.making import create_campaign as create_campaign
    from landloom.workflows.assessing import assess as assess
    from landloom.workflows.changes import change as change
    from landloom.workflows.classification import classify as classify
    from landloom.workflows.cleaning import clean as clean
    from landloom.workflows.cleaning import reclassify as reclassify
    from landloom.workflows.clustering import cluster as cluster
    from landloom.workflows.clustering import count_clusters as count_clusters
    from landloom.workflows.comparing import compare as compare
    from landloom.workflows.compositing import composite as composite
    from landloom.workflows.crowds import consensus as consensus
    from landloom.workflows.crowds import volunteers as volunteers
    from landloom.workflows.demonstration import demo as demo
    from landloom.workflows.describing import info as info
    from landloom.workflows.embedding import embed as embed
    from landloom.workflows.fetching import fetch as fetch
    from landloom.workflows.looking import look as look
    from landloom.workflows.measuring import areas as areas
    from landloom.workflows.naming import name_clusters as name_clusters
    from landloom.workflows.patchwork import patches as patches
    from landloom.workflows.patchwork import polygons as polygons
    from landloom.workflows.prediction import predict as predict
    from landloom.workflows.sampling import sample as sample
    from landloom.workflows.segmenting import segment as segment
    from landloom.workflows.training import train as train

__version__ = "0.1.0"

_HOMES = {
    "Execution": "geodata.windows",
    "Image": "imagery",
    "LandClass": "legend",
    "LandloomError": "errors",
    "Legend": "legend",
    "Model": "classifiers.model",
    "Project": "project",
    "areas": "workflows.measuring",
    "assess": "workflows.assessing",
    "backup": "project.backups",
    "change": "workflows.changes",
    "classify": "workflows.classification",
    "clean": "workflows.cleaning",
    "cluster": "workflows.clustering",
    "compare": "workflows.comparing",
    "composite": "workflows.compositing",
    "consensus": "workflows.crowds",
    "count_clusters": "workflows.clustering",
    "create_campaign": "project.campaigns.setup.making",
    "demo": "workflows.demonstration",
    "embed": "workflows.embedding",
    "export_campaign": "project.campaigns.results.exporting",
    "fetch": "workflows.fetching",
    "info": "workflows.describing",
    "load_model": "classifiers.model",
    "look": "workflows.looking",
    "name_clusters": "workflows.naming",
    "open_image": "imagery",
    "open_map": "geodata.class_maps",
    "open_series": "imagery",
    "patches": "workflows.patchwork",
    "polygons": "workflows.patchwork",
    "predict": "workflows.prediction",
    "read_labels": "geodata.labels",
    "read_legend": "geodata.legends",
    "read_ratings": "crowd.reading",
    "read_reference": "accuracy.reference",
    "read_vectors": "manifold.vectors",
    "reclassify": "workflows.cleaning",
    "restore": "project.backups",
    "sample": "workflows.sampling",
    "segment": "workflows.segmenting",
    "train": "workflows.training",
    "volunteers": "workflows.crowds",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("crowd", "manifold"):
        return import_module(f"landloom.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'landloom' has no attribute '{name}'")
    return getattr(import_module(f"landloom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
