"""What an export of the film is asked for, and what it writes."""
