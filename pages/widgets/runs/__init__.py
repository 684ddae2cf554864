"""Widgets that list, show and manage runs."""
