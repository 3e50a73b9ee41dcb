"""The web server. Routes only parse, call and present."""

from landloom.server.app import create_app

__all__ = ["create_app"]
