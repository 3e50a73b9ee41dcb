"""The command line. Commands only parse, call and present, and import their verb when they run."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from landloom import __version__
from landloom.cli import (
    accuracy,
    campaigns,
    clustering,
    comparing,
    crowd,
    exploring,
    fetching,
    imagery,
    looking,
    mapping,
    people,
    projects,
    segmenting,
    serving,
    tidying,
)
from landloom.errors import LandloomError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *(mapping.demo, mapping.classify, mapping.train, mapping.predict),
    *(accuracy.areas, accuracy.sample, accuracy.assess, mapping.legend, exploring.embed),
    *(projects.init, exploring.add, serving.serve, exploring.export),
    *(crowd.consensus, crowd.volunteers, crowd.simulate),
    *(imagery.info, imagery.composite),
    *(*clustering.COMMANDS, *segmenting.COMMANDS, *comparing.COMMANDS, *tidying.COMMANDS),
    *fetching.COMMANDS,
    *looking.COMMANDS,
    *(projects.backup, projects.restore),
):
    app.command()(command)
app.add_typer(campaigns.app, name="campaign")
app.add_typer(people.app, name="user")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"landloom {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """From satellite imagery to a land-cover map that you can defend. Try `landloom demo`."""


def _silence_c_libraries() -> None:
    """Keep standard error for Python alone; libtiff prints to it what is raised anyway."""
    ours = os.dup(2)
    sys.stderr = os.fdopen(ours, "w", 1, sys.stderr.encoding, errors="backslashreplace")
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)


def _stop(number: int, _: object) -> NoReturn:
    """Unwind, so that temporary files go; a second Ctrl-C must not cut that short."""
    signal.signal(number, signal.SIG_IGN)
    raise _Stopped(number)


class _Stopped(BaseException):
    pass


def _run() -> int:
    try:
        app(prog_name="landloom")
    except SystemExit as end:
        return int(end.code or 0)
    except LandloomError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {error.filename or 'A file'}: {error.strerror or error}.", file=sys.stderr)
    except _Stopped as stop:
        print("Interrupted. No unfinished file was left.", file=sys.stderr)
        return 128 + stop.args[0]
    return 1


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def main() -> None:
    """Run a command; a failure that is the input's fault ends in one line, with no traceback."""
    # Collecting garbage while the libraries load, and taking them apart at exit, would be a fifth
    # of a short run. Exit handlers run last to first, so the libraries' own still do.
    gc.set_threshold(500_000)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin on a core
    status = 1
    atexit.register(lambda: _leave(status))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    if not sys._xoptions:  # Python's own diagnostics, such as -X importtime, print from C too
        _silence_c_libraries()
    status = _run()
    sys.exit(status)
