"""Who answers: Ollama, OpenAI-compatible servers and the built-in engine."""
