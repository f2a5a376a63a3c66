"""The app: commands, web server, tables and documents. May import `engine`, less its `worker`."""

import engine  # noqa: F401 - it forwards the released import paths of both packages
