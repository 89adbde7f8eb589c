"""The objects and pictures that show what effects and faces add to the film."""
