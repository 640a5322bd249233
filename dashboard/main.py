"""What `panel serve dashboard` runs for each browser tab."""

from dashboard.app.page import page

page().servable()
