"""One reader for each format. A reader yields items, and touches neither Redis nor the disk."""
