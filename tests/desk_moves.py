"""A person's moves at the interpretation desk, in English."""

from playwright.sync_api import expect


def wait_for_desk(page):
    """Wait until the task and its imagery have come, and return the desk."""
    desk = page.get_by_role("region", name="Interpretation desk")
    expect(desk).to_have_attribute("aria-busy", "false", timeout=60_000)
    return desk


def answer_at_desk(page, *class_names, confidence=None, comment=None, touch=False):
    """Choose a class for each season, or 'Cannot tell', and submit."""
    form = wait_for_desk(page).get_by_role("form", name="Answer")
    controls = [form.get_by_role("radio", name=name, exact=True) for name in class_names]
    if confidence:
        controls.append(form.get_by_role("radio", name=f"{confidence}: "))
    if comment:
        form.get_by_label("Comment").fill(comment)
    for control in [*controls, form.get_by_role("button", name="Submit")]:
        control.tap() if touch else control.click()
