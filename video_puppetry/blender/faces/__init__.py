"""Making characters talk: marking a face, loading mouths, and lip sync."""
