"""Fares, invoices and refunds for bike rentals. Money is in cents."""
