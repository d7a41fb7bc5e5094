"""Reminders and follow-ups: durable tasks that fire on time and need no model."""
