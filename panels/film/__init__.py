"""The Film panel, and the takes that other panels show."""
