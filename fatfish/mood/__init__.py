"""How she feels: one mood for everyone, with reasons that stay in their scope."""
