"""The endpoints for `gradio_client`. May import `documents`, `tables` and `engine`, not `page`."""
