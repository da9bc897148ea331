"""Plans prose with a language model (section 4.1, Eq. 1), one small question at a time."""
