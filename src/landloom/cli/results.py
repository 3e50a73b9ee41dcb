"""The commands of `landloom campaign` that take results out."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
