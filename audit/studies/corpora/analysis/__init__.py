"""A model as a rater of texts. Arrays are by text, emotion and option; a label has two options."""
