"""What spans her capabilities: alerts, erasing, the nightly round, backups and imports."""
