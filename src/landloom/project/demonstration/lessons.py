"""What the demo's campaigns say to those who take part."""

from landloom.project.campaigns.plan import Cycle

_LABELS = (
    "The known answers of this demo are model-labelled: an AI model gave them from this imagery, "
    "and nobody checked them on the ground."
)

GAME_RULE = (
    "Say yes if any part of the box is a field, whether it is green or bare. Woods, salt marsh, "
    f"water, sand and buildings are not cropland.\n\n{_LABELS}"
)

DESK_RULE = f"Choose the class that covers most of the box.\n\n{_LABELS}"

BACKGROUND = (
    "The Eastern Shore of Virginia is the southern end of the Delmarva Peninsula, between "
    "Chesapeake Bay and the Atlantic. This scene shows its ocean side, in Accomack County. The "
    "land is flat and low, and the climate humid, with hot summers and mild winters.\n\n"
    "From the sea inland come sandy barrier islands, shallow lagoons, salt marsh of cordgrass, "
    "and then a patchwork of fields and woods. Towns line the highway along the peninsula's "
    "middle.\n\n"
    "The main crops are maize, soybeans and winter wheat. Long, narrow buildings in rows are "
    "usually poultry houses. The woods are of loblolly pine, which is green all year, and of "
    "broadleaf trees, which have no leaves in this scene."
)

CYCLES = [
    Cycle(
        title="The legend alone",
        lesson="You will label the same few places three times, with more help each time. This "
        "first time you have only the legend and the place in true colour. Look at what lies "
        "around the box as well as in it: shape and pattern often say more than colour.",
    ),
    Cycle(
        title="The region",
        lesson="Where a place lies narrows down what it can be. Sand is on the islands that face "
        "the sea. Salt marsh lies behind them and along the creeks, and is brown and cut by "
        "winding channels. Fields have straight edges and an even tone. Read the notes on the "
        "region, and look through the examples.",
        unlocks=["background", "examples"],
        practice=2,
    ),
    Cycle(
        title="False colour",
        lesson="Green leaves reflect much near infrared, and water almost none. With near "
        "infrared shown as red, a growing crop is bright red, pine is dark red, and water is "
        "nearly black. In the spectral curve, look for the step up from red to near infrared: "
        "it is steep for a green field and gentle for a bare one.",
        unlocks=["false-colour"],
        practice=2,
    ),
]

CUES = {
    10: "Water is smooth, and dark in near infrared.",
    20: "Salt marsh is brown, lies by tidal water, and is cut by winding creeks.",
    30: "Forest is dark and rough: green where it is pine, grey-brown where it is leafless.",
    41: "A green field has straight edges and an even green tone.",
    42: "A bare field has straight edges and an even tan or grey tone.",
    50: "Built-up land is a speckle of bright roofs and grey paving, along roads.",
    60: "Sand is the brightest surface here, in a strip that faces the sea.",
}
"""How to know each class."""
