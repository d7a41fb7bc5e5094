"""The plugin's token. It lies where DSH's own tools can read it, so it opens only the ingress."""

from fatfish.core import login
from fatfish.core.env import Env


def for_plugin(env: Env) -> str:
    return login.derived_key(env, "dsh").hex()
