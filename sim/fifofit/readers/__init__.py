"""Files in, Design out."""
