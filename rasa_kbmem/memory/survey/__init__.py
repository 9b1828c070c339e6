"""What is counted from the stories before any weight is trained."""
