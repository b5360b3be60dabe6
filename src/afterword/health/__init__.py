"""What `status` and `doctor` report, and repairing the vault."""
