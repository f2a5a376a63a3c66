"""Values, errors and settings that all parts share. May import no other part, and no torch."""
