"""What `panel serve dashboard` runs for each browser tab."""

from dashboard.page import page

page().servable()
