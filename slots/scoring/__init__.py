"""How well a model's answers agree with the labels: `templates` and `relations`."""
