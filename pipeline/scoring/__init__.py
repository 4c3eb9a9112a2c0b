"""Apply the active models to what is new, once or again and again."""
