"""Prints the OpenAPI schema, from which the web app's types are made."""

import json

from landloom.server.app import bare_app

if __name__ == "__main__":
    print(json.dumps(bare_app().openapi()))
