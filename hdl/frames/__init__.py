"""What makes whole frames of a stream, and keeps the blanking that stages need."""
