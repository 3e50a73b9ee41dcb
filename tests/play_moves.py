"""A volunteer's moves in Chromium."""

from campaigning import task_of, truth_of
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
WAYS = {"yes": (150, 10), "no": (-150, 10), "maybe": (10, 150)}
KEYS = {"yes": "ArrowRight", "no": "ArrowLeft", "maybe": "ArrowDown"}
TOP_CARD = ".card[data-depth='0']:not([data-gone])"


def reach(page, stage):
    """Wait for a turn's stage; 'news' is the screen between two phases."""
    page.wait_for_selector(f".work[data-stage={stage}]")


def ticket_shown(page):
    """The ticket on the screen, of either kind of campaign."""
    return int(page.wait_for_selector(".work[data-ticket]").get_attribute("data-ticket"))


def ready_ticket(page):
    """The game's ticket, once its picture can be answered."""
    page.wait_for_selector(f"{TOP_CARD}[data-picture=ready].movable")
    return ticket_shown(page)


def right_call(page, campaign):
    """What is true of the game's picture, in a campaign from `make_campaign`."""
    return "yes" if truth_of(task_of(campaign, ready_ticket(page))) else "no"


def touch(page, right, down, *, before_lifting=None):
    """Drag a finger from the middle of the picture, with real touch events."""
    box, device = page.locator(".pile").bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step in range(4):
        finger = [{"x": x + right * step / 3, "y": y + down * step / 3}]
        kind = "touchMove" if step else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
    if before_lifting:
        before_lifting()
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    device.detach()


def _answered(page, ticket):
    """The next task has come, or this one's feedback."""
    expect(page.locator(f".work[data-ticket='{ticket}'] .movable")).to_have_count(0)
    return ticket


def swipe(page, call):
    """Answer 'yes', 'no' or 'maybe' by touch, and return the ticket."""
    ticket = ready_ticket(page)
    touch(page, *WAYS[call])
    return _answered(page, ticket)


def key(page, call):
    """The same, by an arrow key."""
    ticket = ready_ticket(page)
    page.keyboard.press(KEYS[call])
    return _answered(page, ticket)


def go_on(page):
    """Leave a lesson, an announcement or feedback by Enter, which its button has."""
    button = page.wait_for_selector(".work button.primary.large:focus")
    page.keyboard.press("Enter")
    button.wait_for_element_state("hidden")


def read_lesson(page):
    """Read the lesson on the screen, and return its title."""
    reach(page, "lesson")
    title = page.locator(".work article h2").inner_text()
    go_on(page)
    return title


def saved(page):
    """Wait until the server has every answer."""
    page.wait_for_selector(".work [data-status=saved]")
