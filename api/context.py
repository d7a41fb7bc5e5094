"""The companion that this application serves."""

from flask import current_app

from fatfish.core.fish import Fish


def fish() -> Fish:
    served: Fish = current_app.extensions["fish"]
    return served
