"""Putting the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from landloom import __version__
from landloom.errors import (
    AccountError,
    ForbiddenError,
    LandloomError,
    NotFoundError,
    OutputError,
    StaleError,
    TooOftenError,
)
from landloom.geodata.rasters import StrPath
from landloom.project import Project
from landloom.project.campaigns.clerk import Clerk
from landloom.project.campaigns.watcher import Watcher
from landloom.project.jobs import Jobs
from landloom.project.people.accounts import Accounts
from landloom.project.store import OWNER
from landloom.server.attempts import Attempts
from landloom.server.basemaps import Basemap, picture_origins
from landloom.server.cookies import Cookies
from landloom.server.guard import Guard
from landloom.server.routes import (
    accounts,
    answering,
    boards,
    branches,
    dashboards,
    experts,
    guide,
    imagery,
    labels,
    layouts,
    organising,
    people,
    pictures,
    projects,
    results,
    sights,
    work,
)
from landloom.server.routes.access import organiser
from landloom.server.site import Site

_OF_ORGANISERS = (
    *(projects, imagery, branches, labels, layouts, guide, pictures, work),
    *(people, organising, dashboards, results),
)
# Each route says whom it is for. Routes are tried in order, and answers come most often.
_OF_EVERYONE = (answering, sights, boards, experts, accounts)
_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    StaleError: 409,
    TooOftenError: 429,
    OutputError: 507,
    LandloomError: 400,
}


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    reason = {"reason": error.reason} if isinstance(error, AccountError) else {}
    return JSONResponse({"detail": str(error), **reason}, status)


async def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, first['loc'][1:]))}: {first['msg']}."}, 422)


async def _not_text(_: Request, __: Exception) -> JSONResponse:
    """JSON can spell half a character, which can be neither stored nor quoted in a refusal."""
    return JSONResponse({"detail": "Some of this text is not valid Unicode."}, 400)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    watcher = Watcher(app.state.project.store)
    yield
    watcher.close()
    app.state.clerk.close()
    app.state.jobs.close()
    app.state.project.close()


def bare_app() -> FastAPI:
    """Return the routes, with no project behind them."""
    app = FastAPI(
        title="Landloom",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # those pages load from another host
        redoc_url=None,
        lifespan=_lifespan,
        exception_handlers={
            LandloomError: _refusal,
            RequestValidationError: _malformed,
            UnicodeEncodeError: _not_text,
        },
    )
    for module in _OF_EVERYONE:
        app.include_router(module.router, prefix="/api")
    for module in _OF_ORGANISERS:
        app.include_router(module.router, prefix="/api", dependencies=[Depends(organiser)])
    return app


def create_app(
    folder: StrPath, *, basemap: Basemap | None = None, site: Site | None = None
) -> FastAPI:
    """Return the ASGI app of a project. `app.state.key` is the owner's secret."""
    app, project = bare_app(), Project(folder)
    app.state.project, app.state.jobs = project, Jobs(project.store)
    app.state.clerk, app.state.owner = (
        Clerk(project.store, project.campaigns),
        project.people.get(OWNER),
    )
    app.state.key, app.state.basemap = project.key(), basemap
    app.state.site, app.state.cookies = site or Site(), Cookies(app.state.key)
    app.state.accounts, app.state.attempts = Accounts(project.store), Attempts()
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    origins = partial(picture_origins, project.campaigns, basemap)
    app.add_middleware(Guard, state=app.state, picture_origins=origins)
    return app
