"""The Celery side: queues, retries, and tasks that each call one function."""
