"""What the stored episodes say."""
