"""What is known of English words before any text is read: their tags and their WordNet senses."""
