"""One browser tab's state, and the page, frame loop and server around it."""
