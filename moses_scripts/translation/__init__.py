"""Plain documents in, finished translations out, around the user's own Moses system."""
