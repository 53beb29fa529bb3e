"""The Hoeffding trees, which learn term by term."""
