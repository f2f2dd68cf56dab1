"""How well answers agree with labels: `templates`, `relations`, and a whole `evaluation`."""
