"""The advisers' dashboard: a Dash application over a study's last complete results."""
