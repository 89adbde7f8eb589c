"""Speech for the tests of lip sync."""
