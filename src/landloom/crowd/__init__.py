"""Which labels and which people to trust: consensus, measures, studies, rules and a simulator."""

from landloom.crowd.agreement import fleiss_kappa, krippendorff_alpha
from landloom.crowd.planning import plan_campaign
from landloom.crowd.rules import StoppingRule, game_points
from landloom.crowd.simulation import Crowd, simulate_crowd

__all__ = [
    "Crowd",
    "StoppingRule",
    "fleiss_kappa",
    "game_points",
    "krippendorff_alpha",
    "plan_campaign",
    "simulate_crowd",
]
