"""QQ through an official bot, which a scan creates. It needs no bridge and no public address."""
