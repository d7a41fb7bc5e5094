"""Pictures that people send: shown to the model once, and a caption ever after."""
