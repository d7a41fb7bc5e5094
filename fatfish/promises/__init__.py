"""Reminders and follow-ups: durable promises that fire on time and need no model."""
