"""Opens Emotion Audit from a checkout whose dependencies are installed."""

from app.main import main

if __name__ == "__main__":
    main()
