"""Learn readable extraction rules from a few filled templates."""
