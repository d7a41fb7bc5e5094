"""The owner's alert addresses: Bark, ServerChan, e-mail and whatever else Apprise reaches."""
