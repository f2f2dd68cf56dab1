"""What users do with the engine: files, scoring, relations, review and the command line."""
