"""Tables as text, other tools' layouts, and safe writing to a folder."""
