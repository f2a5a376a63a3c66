"""The server, and the only home of Gradio. May import `documents`, `tables` and `engine`."""
