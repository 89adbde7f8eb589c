"""Finding a skeleton in a drawing, and the mesh and weights by which it bends."""
