"""The Paper Puppets panel."""
