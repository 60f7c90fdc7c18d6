"""Who may write: users, their logins, and API keys."""
