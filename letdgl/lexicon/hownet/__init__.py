"""Getting HowNet through the OpenHowNet library."""
