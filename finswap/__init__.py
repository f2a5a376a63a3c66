"""The app around the engine: page, endpoints and command line."""
