// Finds where a straight chord first meets the surface of a collider.
