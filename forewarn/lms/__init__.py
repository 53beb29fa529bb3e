"""Readers that map the exports of learning platforms onto one model."""
