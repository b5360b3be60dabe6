"""Events become turns."""
