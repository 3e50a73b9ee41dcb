"""Putting the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from landloom import __version__
from landloom.errors import LandloomError, NotFoundError, OutputError, StaleError
from landloom.geodata.rasters import StrPath
from landloom.project import Project
from landloom.project.jobs import Jobs
from landloom.server.basemaps import Basemap
from landloom.server.guard import Guard
from landloom.server.routes import (
    branches,
    guide,
    imagery,
    labels,
    layouts,
    pictures,
    projects,
    work,
)

_STATUSES = {NotFoundError: 404, StaleError: 409, OutputError: 507, LandloomError: 400}


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return JSONResponse({"detail": str(error)}, status)


async def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, first['loc'][1:]))}: {first['msg']}."}, 422)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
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
        exception_handlers={LandloomError: _refusal, RequestValidationError: _malformed},
    )
    for module in (projects, imagery, branches, labels, layouts, guide, pictures, work):
        app.include_router(module.router, prefix="/api")
    return app


def create_app(folder: StrPath, *, basemap: Basemap | None = None) -> FastAPI:
    """Return the ASGI app of a project. `app.state.key` is the secret that callers must know."""
    app, project = bare_app(), Project(folder)
    app.state.project, app.state.jobs = project, Jobs(project.store)
    app.state.key, app.state.basemap = project.key(), basemap
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    app.add_middleware(Guard, key=app.state.key, picture_hosts=[basemap.origin] if basemap else [])
    return app
