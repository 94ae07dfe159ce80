"""Win rates: seeded `games`, played here or on a `cluster`, and kept in a `journal`."""
