"""What every capability stands on: settings, scopes, time, the store, jobs and the journal."""
