"""Being logged in as someone, without the log-in screen."""

from landloom.project.people.sessions import Sessions
from landloom.server.cookies import Cookies


def log_in(project, person):
    """Start a session, and return its cookie for a client on the loopback."""
    return {Cookies(project.key()).name("session"): Sessions(project.store).start(person)}


def browser_for(browser, server, project, person, **context_options):
    """Return a page, in a context of its own, that has opened the app as this person."""
    home, context = f"http://127.0.0.1:{server.port}/", browser.new_context(**context_options)
    cookies = log_in(project, person).items()
    context.add_cookies([{"name": name, "value": value, "url": home} for name, value in cookies])
    page = context.new_page()
    page.goto(home)
    return page
