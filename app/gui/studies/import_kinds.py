"""What the import wizard can make, besides people's answers to a questionnaire."""

# In the place of a questionnaire's id, which cannot be empty or hold a slash.
CORPUS, NEW, CONVERSATIONS = "", "/", "//"
