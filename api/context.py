"""The companion that this application serves."""

from flask import current_app

from fatfish.core.app import App


def get_app() -> App:
    served: App = current_app.extensions["fatfish"]
    return served
