"""Reading the pose of a wooden doll with painted joints from two cameras."""
