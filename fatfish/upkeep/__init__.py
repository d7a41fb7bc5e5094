"""What spans her capabilities: alerts, the nightly round, backups and imports."""
