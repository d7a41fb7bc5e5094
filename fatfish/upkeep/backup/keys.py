"""Which keys are her data. One that is not named here is, so a new key is backed up by default."""

from fatfish.core import touched
from fatfish.wiring import CHANNELS

OURS = "ff:"

LOCAL = (
    "ff:backups",
    "ff:contact:",
    "ff:erase:files",
    "ff:events",
    "ff:jobs:counter",
    "ff:login:",
    "ff:logs",
    "ff:outages",
    "ff:outbox:gap:",
    "ff:pulse",
    "ff:scan:",
    *(prefix for channel in CHANNELS for prefix in channel.local_keys),
)
"""About this installation and its connections: not in a backup, and not touched by a restore."""

VOID = (
    "ff:reply-draft:",
    "ff:typing:",
    "ff:import",
    "ff:jobs:crash",
    "ff:jobs:fence",
    "ff:jobs:try",
    "ff:jobs:waiting:",
    touched.KEY,
)
"""About the jobs and imports under way. Not in a backup; a restore ends them."""

SEEN = "ff:seen:"
"""A restore adds to these and removes none: a message that was answered stays answered."""
