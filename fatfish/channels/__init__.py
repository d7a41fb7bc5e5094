"""A folder for each platform, with all of its way in and out. `core.channel` is the contract."""
