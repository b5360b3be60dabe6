"""What commands share in talking to a person or a script."""
