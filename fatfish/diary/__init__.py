"""The diary and the notebook: what is kept beside the journal, and what is rendered from it."""
